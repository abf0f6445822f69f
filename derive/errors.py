"""The one exception that users see."""


class Error(ValueError):
    """Refused input. The message names the cause, points at the place and says what to do."""
