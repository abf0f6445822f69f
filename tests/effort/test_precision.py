import threading
from concurrent.futures import ThreadPoolExecutor

import mpmath
import pytest
import sympy

import codegen
import derive
from derive.precision import own_precision

KERNELS = [("u_t + u_x", "1/cosh(x - t - x' + t')"), ("u_xx + u", "cos(x) cos(x') - 1e-30 sin(x) sin(x')")]


def results():
    verdicts = [str(derive.verify(equation, kernel=kernel)) for equation, kernel in KERNELS]
    ode = derive.activations("cos(x) u_xx - sin(x) u_x = exp(x)", domain={"x": (0, 1.5)})
    return *verdicts, str(ode), codegen.source("u_xxx + u_x + besselj(0, 1) u")


@pytest.fixture(scope="module")
def expected():
    return results()


@pytest.mark.parametrize("digits", [3, 80])
def test_the_callers_precision_changes_nothing_and_is_kept(digits, expected):
    sympy.core.cache.clear_cache()
    with mpmath.workdps(digits):
        assert results() == expected
        assert mpmath.mp.dps == digits


def test_a_thread_that_changes_the_precision_neither_disturbs_nor_is_disturbed(expected):
    done = threading.Event()

    def meddle():
        seen = set()
        while not done.is_set():
            with mpmath.workprec(10):
                done.wait(0.001)
                seen.add((mpmath.mp.prec, float(mpmath.mpf(1) / 3)))
        return seen

    with ThreadPoolExecutor(3) as pool:
        meddler = pool.submit(meddle)
        try:
            assert list(pool.map(lambda _: results(), range(2))) == [expected] * 2
        finally:
            done.set()
    assert meddler.result() == {(10, 683 / 2048)}
    assert mpmath.mp.prec == 53


def test_an_interrupt_leaves_both_precisions_as_they_were():
    with pytest.raises(KeyboardInterrupt), own_precision():
        mpmath.mp.dps = mpmath.iv.dps = 40
        assert abs(mpmath.sqrt(mpmath.mpc(0, 2)) * mpmath.pi / 3 * 3 / mpmath.pi - (1 + 1j)) < 1e-39
        assert 0 < (mpmath.iv.mpf(1) / 3).delta < 1e-39
        raise KeyboardInterrupt
    assert (mpmath.mp.prec, mpmath.iv.prec, mpmath.mpf(1) / 3) == (53, 53, 1 / 3)


def test_a_clone_keeps_its_own_precision():
    clone = mpmath.mp.clone()
    clone.dps = 30
    assert (clone.dps, mpmath.mp.dps) == (30, 15)
