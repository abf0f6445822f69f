"""Counted work. Where one method gives way to another, it does so after the same steps on every machine."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache, wraps
from typing import Any

from sympy import Basic

from derive.sizes import nodes
from derive.tariff import Tariff


class OverBudget(Exception):
    """The block under `budget` needs more steps than it was given."""


class _Exhausted(BaseException):
    """Passes through `except Exception` inside SymPy, and through the handlers of inner budgets."""


class _Account:
    """The work of one thread under its outermost budget."""

    def __init__(self) -> None:
        self.spent, self.ceiling = 0, float("inf")
        self.results: dict[Hashable, Any] = {}


class _Thread(threading.local):
    account: _Account | None = None


_thread = _Thread()


@contextmanager
def budget(steps: int) -> Iterator[None]:
    """Raise `OverBudget` from the block when it would spend more than `steps`. Inner budgets draw on outer ones.

    A step is about one product of two terms of a polynomial, and a million take about a second.
    """
    outer = _thread.account
    account = outer or _Account()
    ceiling = account.ceiling
    try:
        _thread.account, account.ceiling = account, min(ceiling, account.spent + steps)
        with nullcontext() if outer else _tariff.applied():
            yield
    except _Exhausted:
        if account.ceiling == ceiling:
            raise
        raise OverBudget from None
    finally:
        _thread.account, account.ceiling = outer, ceiling


def spend(steps: int) -> None:
    """Pay for work before doing it, so that what is too large takes neither time nor memory. Free without a budget."""
    if account := _thread.account:
        if account.spent + steps > account.ceiling:
            raise _Exhausted
        account.spent += steps


def paid_for(expression: Basic) -> Basic:
    """The expression, once each of its nodes is paid for. A recurrence shares parts that later steps visit apart."""
    spend(nodes(expression))
    return expression


_tariff = Tariff(lambda: _thread.account, spend)


def remembered[*Arguments, Result](function: Callable[[*Arguments], Result]) -> Callable[[*Arguments], Result]:
    """A cache that ends with the outermost budget, so that what a function spends does not depend on earlier calls."""
    unpaid = lru_cache(maxsize=1024)(function)

    @wraps(function)
    def recall(*arguments: *Arguments) -> Result:
        if (account := _thread.account) is None:
            return unpaid(*arguments)
        if (key := (function, arguments)) not in account.results:
            account.results[key] = function(*arguments)
        return account.results[key]

    return recall
