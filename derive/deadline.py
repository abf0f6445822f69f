"""A time limit for symbolic work, which SymPy cannot bound by itself."""

import ctypes
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_POLL_SECONDS = 0.05


class OutOfTime(Exception):
    """The block under `time_limit` used up its time."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise `OutOfTime` from the block once it has used `seconds` of processor time. Limits nest.

    A watching thread interrupts the block, since signals belong to the calling program and to its main thread.
    """

    class Interrupt(BaseException):
        """Passes through `except Exception` inside SymPy, and through inner limits."""

    worker = ctypes.c_ulong(threading.get_ident())
    end = time.process_time() + seconds
    finished, lock = threading.Event(), threading.Lock()

    def watch() -> None:
        while not finished.wait(max(end - time.process_time(), _POLL_SECONDS)):
            with lock:
                if not finished.is_set() and time.process_time() >= end:
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(worker, ctypes.py_object(Interrupt))

    threading.Thread(target=watch, daemon=True).start()
    try:
        try:
            yield
        finally:
            with lock:
                finished.set()
    except Interrupt:
        finished.set()
        raise OutOfTime(f"no answer within {seconds:g} s") from None
