"""One thread for the harness's many small factorisations."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial

import scipy.linalg  # noqa: F401  (loads its BLAS, so that the controller finds it)
import torch
from threadpoolctl import ThreadpoolController

from derive.precision import own_precision

_lock = threading.Lock()
_blas_limit = ExitStack()
_holders: set[object] = set()


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold NumPy, SciPy and torch to one thread each and mpmath to its default precision, and then restore them.

    Each of the three has a pool whose idle threads spin. Used in turn on small arrays, they starve one another.
    """
    with _one_torch_thread(), _one_blas_thread(), own_precision():
        yield


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """OpenBLAS has one count for the whole process, which the last holder to leave restores. MKL has one a thread.

    threadpoolctl lets no other thread change the former while the thread that set it lives, so a brief one sets it.
    """
    holder = object()
    try:
        with _lock:
            _holders.add(holder)
            if len(_holders) == 1:
                _in_new_thread(lambda: _blas_limit.enter_context(_blas().limit(limits=1)))
        with _blas().limit(limits=1):
            yield
    finally:
        with _lock:
            _holders.discard(holder)
            if not _holders:
                _in_new_thread(_blas_limit.close)


@contextmanager
def _one_torch_thread() -> Iterator[None]:
    """torch has a count for each thread, so each holder sets and restores its own."""
    with _lock:
        before = torch.get_num_threads()
    try:
        _set_own_count(1)
        yield
    finally:
        _set_own_count(before)


def _set_own_count(count: int) -> None:
    """`torch.set_num_threads` also sets the count that later threads start with, which a new thread puts back."""
    with _lock:
        if torch.get_num_threads() == count:
            return
        inherited = _in_new_thread(torch.get_num_threads)
        try:
            torch.set_num_threads(count)
        finally:
            _in_new_thread(partial(torch.set_num_threads, inherited))


def _in_new_thread[T](function: Callable[[], T]) -> T:
    results: list[T] = []
    thread = threading.Thread(target=lambda: results.append(function()))
    thread.start()
    thread.join()
    return results[0]


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
