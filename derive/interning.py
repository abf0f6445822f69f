"""A cache for functions that make something unique, such as a `Dummy`."""

from collections.abc import Callable
from functools import wraps


def interned[*Arguments, Result](make: Callable[[*Arguments], Result]) -> Callable[[*Arguments], Result]:
    """Every caller gets the first result. `functools.cache` gives two threads that call at once one each."""
    made: dict[tuple[*Arguments], Result] = {}

    @wraps(make)
    def get(*arguments: *Arguments) -> Result:
        return made[arguments] if arguments in made else made.setdefault(arguments, make(*arguments))

    return get
