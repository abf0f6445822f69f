"""The steps that SymPy's algorithms spend, counted from the sizes of their arguments.

SymPy has no limits of its own, and a short integrand or a few parameters can keep it busy for hours. All such work goes
through a few inner routines. While a budget is open, each of these is priced as it starts. Nothing is counted beneath a
cache or a random choice, so the count does not depend on what ran before.
"""

import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from math import comb
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import sympy
from sympy.integrals import rationaltools
from sympy.polys import densearith, euclidtools, factortools, heuristicgcd, monomials, polytools, polyutils
from sympy.polys.densebasic import dmp_degree_list, dmp_inject, dmp_list_terms, dmp_to_dict
from sympy.polys.matrices import sdm
from sympy.polys.polyclasses import DMP
from sympy.polys.rings import PolyElement

from derive.monitoring import claim
from derive.sizes import expanded_terms, nodes

type Price = Callable[..., int]
"""Of a call, from its leading arguments."""

_CALL = 4
"""Entering a routine takes as long as so many products of terms."""
_TERM = 60
"""Building one term of a SymPy expression. Visiting a node takes a quarter of that."""
_ENTRY = 10
"""One entry of a dense polynomial, for the many passes over it that have no price of their own."""
_TRIAL = 3000
"""One trial function of the Risch-Norman method."""

_OURS = str(Path(__file__).parent)
_CACHES = {sympy.Add.__new__.__code__.co_qualname, "_ask", "ComplexRootOf._get_reals", "ComplexRootOf._get_complexes"}
"""The wrapper that `cacheit` puts on any function, and the caches of assumptions and of isolated roots."""
_RANDOM = {"dup_zz_zassenhaus", "dmp_zz_wang", "dmp_trial_division"}
"""The first two are priced as a whole. The last takes their factors in a random order."""
_UNCOUNTED = frozenset({*_CACHES, *_RANDOM, "_find_and_load"})


def _length(polynomial: Any) -> int:
    return len(polynomial) if isinstance(polynomial, PolyElement) else 1


def _heuristic_gcd(terms: int, degree: int, largest: int) -> int:
    """It packs one variable into the coefficients, and long integers divide in quadratic time."""
    words = (degree + 1) * int(largest).bit_length() // 64
    return terms * (_CALL + words**2 // 2000) + words**2 // 100


def _sparse_gcd(f: PolyElement, g: PolyElement) -> int:
    return _heuristic_gcd(len(f) + len(g), max(f.degree(), g.degree()), max(map(abs, (*f.values(), *g.values()))))


def _dense_gcd(f: list, g: list) -> int:
    return _heuristic_gcd(len(f) + len(g), max(len(f), len(g)), max(map(abs, (0, *f, *g))))


def _dense_product(f: list, g: list, domain: Any) -> int:
    """The last coefficients stand for the length of all."""
    words = [int(p[-1]).bit_length() // 64 if p and domain.is_ZZ else 0 for p in (f, g)]
    return len(f) * len(g) * (20 + words[0] * words[1]) // 200


def _dense_form(terms: Mapping[tuple[int, ...], Any]) -> int:
    """It has an entry for each power up to the degree, and SymPy takes exp(1000000 x) for a power of exp(x)."""
    return _ENTRY * sum(map(max, zip(*terms, strict=True)))


def _reduction(f: PolyElement, divisors: PolyElement | list[PolyElement]) -> int:
    """The inner step of Buchberger's method, whose rational coefficients grow without bound."""
    divisors = [divisors] if isinstance(divisors, PolyElement) else divisors
    bits = max((int(c.numerator).bit_length() for c in f.values()), default=0) if f.ring.domain.is_QQ else 0
    return len(f) * sum(map(len, divisors)) * (1 + bits // 256)


def _traversal(expression: Any) -> int:
    return _TERM // 4 * nodes(expression) if isinstance(expression, sympy.Basic) else 0


def _factorisation(*degrees: int) -> int:
    """Its trial divisions, primes and modular factors, which have no price of their own. Zero has degree -inf."""
    return max(sum(degrees), 0) ** 3 // 20


def _hensel_lifting(f: list, depth: int, domain: Any) -> int:
    """Wang's method lifts one variable and one degree at a time."""
    return 20 * len(dmp_list_terms(f, depth, domain)) * (depth + 1) * sum(dmp_degree_list(f, depth))


def _expansion(expression: Any) -> int:
    return _TERM * expanded_terms(expression) if isinstance(expression, sympy.Basic) else 0


def _elimination(rows: Mapping[int, Mapping[int, Any]]) -> int:
    return sum(map(len, rows.values())) * (_CALL + len(rows) // 10)


_PRICES: dict[Callable, Price] = {
    PolyElement.__mul__: lambda f, g: len(f) * _length(g),
    PolyElement.square: lambda f: len(f) ** 2 // 2,
    PolyElement._pow_multinomial: lambda f, n: _CALL * len(f) * comb(len(f) + n - 1, n),
    PolyElement._iadd_poly_monom: lambda rest, divisor: len(divisor) + len(rest) // 10,
    PolyElement.rem: _reduction,
    PolyElement.cancel: lambda f, g: len(f) + len(g),
    PolyElement.as_expr: lambda f: _TERM * len(f),
    PolyElement.to_dense: _dense_form,
    dmp_inject: lambda f, depth: sum(_dense_form(c.to_dict()) for c in dmp_to_dict(f, depth).values()),
    DMP.from_dict: lambda _, terms: _dense_form(terms),
    heuristicgcd.heugcd: _sparse_gcd,
    densearith.dup_mul: _dense_product,
    densearith.dmp_mul: lambda f, g: len(f) * len(g),
    densearith.dup_mul_ground: lambda f: len(f) // 10,
    euclidtools.dup_zz_heu_gcd: _dense_gcd,
    factortools.dup_zz_factor: lambda f: _factorisation(len(f)),
    factortools.dmp_zz_factor: lambda f, depth: _factorisation(*dmp_degree_list(f, depth)),
    factortools.dup_zz_zassenhaus: lambda f: len(f) ** 3,
    factortools.dmp_zz_wang: _hensel_lifting,
    sdm.sdm_irref: _elimination,
    sdm.sdm_rref_den: _elimination,
    sympy.expand: _expansion,
    sympy.expand_mul: _expansion,
    polytools._poly_from_expr: _expansion,
    polyutils._dict_from_expr: _expansion,
    polyutils._parallel_dict_from_expr: lambda expressions: sum(map(_expansion, expressions)),
    sympy.Derivative.__new__: lambda _, e: _traversal(e),
    sympy.Basic.subs: _traversal,
    sympy.Basic.match: lambda e, pattern: _TERM + _traversal(e) * nodes(sympy.sympify(pattern)) // 2,
    sympy.simplify: lambda e: _TERM * _traversal(e),
    rationaltools.log_to_real: lambda _, residues: 20 * residues.degree() ** 4,
    monomials.itermonomials: lambda names, n: _TRIAL * comb(len(names) + n, n) if isinstance(n, int) and n > 0 else 0,
}


class Tariff:
    """Passes the price of each routine to `pay`, in the threads for which `is_paying` holds."""

    def __init__(self, is_paying: Callable[[], object], pay: Callable[[int], None]) -> None:
        self._is_paying, self._pay = is_paying, pay
        self._tool = claim("budget", self._on_start, sys.monitoring.events.PY_START)
        self._lock, self._users = threading.Lock(), set[object]()
        self._prices = {
            id(routine.__code__): (price, routine.__code__.co_varnames[: price.__code__.co_argcount])
            for routine, price in _PRICES.items()
        }

    @contextmanager
    def applied(self) -> Iterator[None]:
        """SymPy runs unobserved again when the last thread leaves."""
        user = object()
        try:
            self._switch(self._users.add, user)
            yield
        finally:
            self._switch(self._users.discard, user)

    def _switch(self, change: Callable[[object], None], user: object) -> None:
        with self._lock:
            change(user)
            events = sys.monitoring.events.PY_START if self._users else 0
            for routine in _PRICES:
                sys.monitoring.set_local_events(self._tool, routine.__code__, events)

    def _on_start(self, code: CodeType, _: int) -> None:
        if self._is_paying() and _is_counted((frame := sys._getframe(1)).f_back):
            price, names = self._prices[id(code)]
            self._pay(_CALL + price(*map(frame.f_locals.__getitem__, names)))


def _is_counted(caller: FrameType | None) -> bool:
    """Looks back as far as the nearest function of ours."""
    while caller and (code := caller.f_code).co_qualname not in _UNCOUNTED:
        if code.co_filename.startswith(_OURS) and code.co_name != "<module>":
            return True
        caller = caller.f_back
    return caller is None
