"""The exceptions that users see."""


class Error(ValueError):
    """Refused input. The message names the cause, points at the place and says what to do."""


class NoFamily(Error):
    """No rule found neurons that obey the equation."""
