"""The outer limit on symbolic work, which SymPy cannot bound by itself.

Its only outcome is a refusal. A choice between two methods is never made by the clock, but by `derive.budget`.
"""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from traceback import walk_stack
from types import CodeType, FrameType, TracebackType

from derive.errors import Error
from derive.monitoring import claim

TIME_LIMIT = 60.0
"""Seconds of the calling thread's processor time for one call, far above what any known answer takes."""

_RETRY_SECONDS = 0.02
_EVENTS = sys.monitoring.events.PY_START, sys.monitoring.events.JUMP
"""Calls and loops: no Python code runs for long without one."""
_DELICATE = frozenset({"_find_and_load", "_import", "__enter__", "__exit__", "__del__"})
"""An exception from outside breaks an import, also one of `lambdify`'s, and any setting up or clearing away."""


class OutOfTime(Error):
    """The block under `time_limit` used up its time."""


class _Interrupt(BaseException):
    """Passes through `except Exception` inside SymPy, and through inner limits."""


class time_limit:  # noqa: N801
    """Raise `OutOfTime` from the block once its own thread has used `seconds` of processor time. Limits nest.

    `{}` in the `refusal` stands for the time.

    A watcher sleeps until the time could be over, and then asks the block's thread to read its own clock. So that
    thread raises the exception itself, and only while it is in the block. Until then the limit costs nothing.
    """

    def __init__(self, seconds: float = TIME_LIMIT, refusal: str = "no answer within {}") -> None:
        self._seconds, self._refusal = seconds, refusal.replace("{}", f"{seconds:g} s")
        self._ended = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="nullbasis time limit", daemon=True)

    def __enter__(self) -> None:
        self._thread = threading.get_ident()
        self._end, self._due = time.thread_time() + self._seconds, time.monotonic() + self._seconds
        self._around = _delicate_frames(sys._getframe())  # The block may itself be part of an import.
        try:
            self._watcher.start()
        except BaseException:
            self._ended.set()
            raise

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._ended.set()
        self._around.clear()
        self._watcher.join()
        if isinstance(error, _Interrupt) and error.args[0] is self:
            raise OutOfTime(self._refusal) from None

    def _watch(self) -> None:
        try:
            while not self._ended.wait(min(max(self._due - time.monotonic(), _RETRY_SECONDS), threading.TIMEOUT_MAX)):
                if time.monotonic() >= self._due:
                    _alarms.ring(self)
        finally:
            _alarms.silence(self)

    def _answer(self, frame: FrameType) -> None:
        """In the block's thread. The watcher rings again if this leaves the block running."""
        left = self._end - time.thread_time()
        self._due = time.monotonic() + left
        if left <= 0 and not self._ended.is_set() and _delicate_frames(frame) <= self._around:
            raise _Interrupt(self)


@contextmanager
def unless_refused() -> Iterator[None]:
    """Suppress an `Error` from an attempt that has an alternative. The clock must not choose that, so it refuses."""
    try:
        yield
    except OutOfTime:
        raise
    except Error:
        pass


class _Alarms:
    """The limits whose threads are to read their clocks. Calls and loops are monitored only while there is one."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._ringing: frozenset[time_limit] = frozenset()
        self._tool = claim("time limit", self._on_event, *_EVENTS)

    def ring(self, limit: time_limit) -> None:
        with self._lock:
            self._monitor(self._ringing | {limit})

    def silence(self, limit: time_limit) -> None:
        if limit in self._ringing:
            with self._lock:
                self._monitor(self._ringing - {limit})

    def _monitor(self, ringing: frozenset[time_limit]) -> None:
        self._ringing = ringing
        sys.monitoring.set_events(self._tool, sum(_EVENTS) if ringing else 0)

    def _on_event(self, code: CodeType, *offsets: int) -> None:
        with suppress(RecursionError):  # At the foot of a deep recursion; a later event serves.
            for limit in self._ringing:
                if limit._thread == threading.get_ident():
                    self.silence(limit)
                    limit._answer(sys._getframe(1))


_alarms = _Alarms()


def _delicate_frames(frame: FrameType) -> set[FrameType]:
    return {caller for caller, _ in walk_stack(frame) if caller.f_code.co_name in _DELICATE}
