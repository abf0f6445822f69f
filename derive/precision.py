"""A precision of mpmath's that belongs to one thread.

mpmath keeps one precision for the whole process, and SymPy changes it inside `evalf`, `nroots` and most assumptions
about numbers. A context of our own would not reach those, and a lock would not hold back the caller's other threads. So
`mpmath.mp` and `mpmath.iv` are made to look their settings up by thread. Outside `own_precision` every thread finds the
shared ones, and mpmath behaves as it always did.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import mpmath

_BITS, _DIGITS = 53, 15
"""mpmath's defaults."""

type _Settings = dict[str, Any]


def _defaults() -> tuple[_Settings, _Settings]:
    """For `mp` and for `iv`, under the names of their attributes."""
    rounded = [_BITS, mpmath.libmp.round_nearest]
    points = {"_prec": _BITS, "_dps": _DIGITS, "_prec_rounding": rounded, "trap_complex": False}
    return points, {"_prec": [_BITS], "_dps": _DIGITS}


class _Thread(threading.local):
    settings: tuple[_Settings, _Settings] = (vars(mpmath.mp), vars(mpmath.iv))


_thread = _Thread()


@contextmanager
def own_precision() -> Iterator[None]:
    """Start from mpmath's defaults, and keep every change of precision from other threads and from the caller.

    It also serves as a decorator, and belongs on each public function that may evaluate a number through SymPy.
    """
    outer = _thread.settings
    try:
        _thread.settings = _defaults()
        yield
    finally:
        _thread.settings = outer


def _setting(index: int, name: str) -> property:
    return property(lambda _: _thread.settings[index][name], lambda _, new: _thread.settings[index].update({name: new}))


def _arithmetic(result: type) -> property:
    """What mpmath's operators unpack: the type of their result, its allocator, and the precision and rounding."""
    return property(lambda _: (result, object.__new__, _thread.settings[0]["_prec_rounding"]))


def _look_up_by_thread() -> None:
    for index, (context, names) in enumerate(zip((mpmath.mp, mpmath.iv), _defaults(), strict=True)):
        plain = type(context)
        members: dict[str, Any] = {name: _setting(index, name) for name in names}
        members["__new__"] = lambda _, plain=plain: plain()  # A clone keeps settings of its own.
        context.__class__ = type(plain.__name__, (plain,), members)
    mpmath.mp.mpf._ctxdata = mpmath.mp.constant._ctxdata = _arithmetic(mpmath.mp.mpf)
    mpmath.mp.mpc._ctxdata = _arithmetic(mpmath.mp.mpc)


_look_up_by_thread()
