import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from threadpoolctl import threadpool_info, threadpool_limits

from codegen.harness.threads import one_thread
from derive.interning import interned


def blas_counts():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def in_a_new_thread(function, *arguments):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def count_of_a_new_thread():
    return in_a_new_thread(torch.get_num_threads)


@pytest.fixture(autouse=True)
def three_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    limits = in_a_new_thread(threadpool_limits, 2, "blas")
    yield
    in_a_new_thread(limits.restore_original_limits)
    torch.set_num_threads(before)


def test_holders_that_overlap_each_get_one_thread_and_their_own_count_back():
    inside, left = threading.Event(), threading.Event()

    def second():
        with one_thread():
            inside.set()
            left.wait()
            during = torch.get_num_threads(), blas_counts()
        return during, torch.get_num_threads()

    with ThreadPoolExecutor(1) as pool:
        with one_thread():
            bystander, other = count_of_a_new_thread(), pool.submit(second)
            inside.wait()
        after = torch.get_num_threads()
        left.set()
    assert other.result() == ((1, {1}), 3)
    assert (bystander, after, count_of_a_new_thread(), blas_counts()) == (3, 3, 3, {2})


def test_an_interrupt_restores_the_counts():
    with pytest.raises(KeyboardInterrupt), one_thread(), one_thread():
        raise KeyboardInterrupt
    assert (torch.get_num_threads(), count_of_a_new_thread(), blas_counts()) == (3, 3, {2})


def test_two_threads_that_ask_at_once_get_the_same_object():
    both = threading.Barrier(2)

    @interned
    def make(key):
        both.wait()
        return object()

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(make, "kk")
    assert first is second is make("k")
