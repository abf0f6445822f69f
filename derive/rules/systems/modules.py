"""Groebner bases and syzygies of modules of polynomial vectors, with the constants taken as generic.

SymPy's `agca` divides in the field of the parameters and cannot stop early. This is Buchberger's algorithm without
fractions, and it gives the syzygies one at a time, lowest first.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from operator import add, le, sub
from typing import Any

from derive.operator import Orders
from derive.rules.systems.symbol import Algebra, Matrix, Vector

type ModuleMonomial = tuple[int, ...]
"""(1, degree, the exponents reversed and negated, -position), which compare in graded reverse lexicographic order.

A key that starts with 0 is a tag: it records how a vector was combined from the given ones.
"""

type SparseVector = dict[ModuleMonomial, Any]


EFFORT = 60_000
"""The allowance of work, a few tenths of a second, for whatever a derivation can do without."""


class Exhausted(Exception):
    """A module has used up its allowance of work."""


@dataclass(frozen=True)
class _Element:
    terms: SparseVector
    lead: ModuleMonomial
    sugar: int


class Module:
    """The span of some vectors. `effort` caps the products of terms, which unlike time is the same on every run."""

    def __init__(self, algebra: Algebra, vectors: Iterable[Vector] = (), effort: float = math.inf) -> None:
        self._algebra, self._effort = algebra, effort
        self._basis: dict[int, list[_Element]] = defaultdict(list)
        self._queue: list[tuple[int, ModuleMonomial, int, _Element, _Element | None]] = []
        self._turns, self._paired = count(), set[frozenset[ModuleMonomial]]()
        for vector in vectors:
            self.add(vector)

    def add(self, vector: Vector, tags: Vector = ()) -> None:
        if terms := self._terms(vector, 1) | self._terms(tags, 0):
            element = _Element(terms, max(terms), self._algebra.degree(vector))
            heapq.heappush(self._queue, (element.sugar, element.lead, next(self._turns), element, None))

    def __contains__(self, vector: Vector) -> bool:
        return not any(self.remainder(vector))

    def remainder(self, vector: Vector) -> Vector:
        """The normal form, up to a constant factor."""
        self._complete()
        return self._vector(self._reduce(self._terms(vector, 1)), len(vector))

    def is_standard(self, position: int, orders: Orders) -> bool:
        """Whether no vector of the module leads with this monomial."""
        self._complete()
        return self._divisor(_key(1, orders, position)) is None

    def relations(self, size: int) -> Iterator[Vector]:
        """Complete the basis, and give the tags of each combination that cancels."""
        while self._queue:
            sugar, meeting, _, first, second = heapq.heappop(self._queue)
            if second and self._is_implied(first, second, meeting):
                continue
            terms = _shifted(first.terms, _step(first.lead, meeting))
            if terms := self._reduce(self._cancel(terms, meeting, second) if second else terms):
                if max(terms)[0]:
                    self._insert(_Element(terms, max(terms), sugar))
                else:
                    yield self._vector(terms, size)

    def _complete(self) -> None:
        list(self.relations(0))

    def _insert(self, element: _Element) -> None:
        peers = self._basis[element.lead[-1]]
        for peer in peers:
            meeting = _least_multiple(element.lead, peer.lead)
            sugar = meeting[1] + max(each.sugar - each.lead[1] for each in (element, peer))
            heapq.heappush(self._queue, (sugar, meeting, next(self._turns), element, peer))
        peers.append(element)

    def _is_implied(self, first: _Element, second: _Element, meeting: ModuleMonomial) -> bool:
        """Buchberger's chain criterion."""
        self._paired.add(frozenset((first.lead, second.lead)))
        links = (peer.lead for peer in self._basis[meeting[-1]] if _divides(peer.lead, meeting))
        return any(all(frozenset((link, end.lead)) in self._paired for end in (first, second)) for link in links)

    def _divisor(self, key: ModuleMonomial) -> _Element | None:
        return next((element for element in self._basis[key[-1]] if _divides(element.lead, key)), None)

    def _reduce(self, terms: SparseVector) -> SparseVector:
        key = max(terms, default=(0,))
        while key[0]:
            if divisor := self._divisor(key):
                terms = self._cancel(terms, key, divisor)
            key = max((lower for lower in terms if lower < key), default=(0,))
        return self._primitive(terms) if terms else terms

    def _cancel(self, terms: SparseVector, key: ModuleMonomial, divisor: _Element) -> SparseVector:
        scalars = self._algebra.scalars
        _, theirs, ours = scalars.cofactors(terms[key], divisor.terms[divisor.lead])
        self._spend(terms, ours)
        self._spend(divisor.terms, theirs)
        result = terms if scalars.is_one(ours) else {key: ours * value for key, value in terms.items()}
        for shifted, value in _shifted(divisor.terms, _step(divisor.lead, key)).items():
            if difference := result.pop(shifted, scalars.zero) - theirs * value:
                result[shifted] = difference
        return result

    def _spend(self, terms: SparseVector, factor: Any) -> None:
        symbolic = self._algebra.constants
        self._effort -= len(factor) * sum(map(len, terms.values())) if symbolic else len(terms)
        if self._effort < 0:
            raise Exhausted

    def _primitive(self, terms: SparseVector) -> SparseVector:
        scalars, content = self._algebra.scalars, terms[max(terms)]
        for value in () if scalars.is_Field else terms.values():
            if scalars.is_one(content := scalars.gcd(content, value)):
                return terms
        return {key: scalars.exquo(value, content) for key, value in terms.items()}

    def _terms(self, vector: Vector, block: int) -> SparseVector:
        split, grouped = self._algebra.dimension, defaultdict[ModuleMonomial, dict[Orders, Any]](dict)
        for position, entry in enumerate(vector):
            for monomial, value in entry.items():
                grouped[_key(block, monomial[:split], position)][monomial[split:]] = value
        if self._algebra.constants:
            return {key: self._algebra.scalars.ring.from_dict(part) for key, part in grouped.items()}
        return {key: part[()] for key, part in grouped.items()}

    def _vector(self, terms: SparseVector, size: int) -> Vector:
        entries = [self._algebra.ring.zero for _ in range(size)]
        for key, value in terms.items():
            orders = tuple(-n for n in reversed(key[2:-1]))
            for powers, number in value.items() if self._algebra.constants else [((), value)]:
                entries[-key[-1]][orders + powers] = number
        return tuple(entries)


def syzygies(algebra: Algebra, vectors: Matrix, modulo: Matrix = (), effort: float = math.inf) -> Iterator[Vector]:
    """Generators of the c for which the sum of c[k] * vectors[k] lies in the span of `modulo`."""
    module = Module(algebra, modulo, effort)
    for vector, tags in zip(vectors, algebra.diagonal(algebra.ring.one, len(vectors)), strict=True):
        module.add(vector, tags)
    return module.relations(len(vectors))


def new_generators(module: Module, vectors: Iterable[Vector]) -> Iterator[Vector]:
    """The vectors that enlarge the module. Each joins it."""
    for vector in vectors:
        if vector not in module:
            module.add(vector)
            yield vector


def fewest(algebra: Algebra, vectors: Iterable[Vector], modulo: Matrix = (), effort: float = math.inf) -> list[Vector]:
    """The simplest vectors that generate the same module, together with `modulo`."""
    simplest = sorted(vectors, key=lambda vector: (algebra.degree(vector), sum(map(len, vector))))
    return list(new_generators(Module(algebra, modulo, effort), simplest))


def _key(block: int, orders: Orders, position: int) -> ModuleMonomial:
    return (block, sum(orders), *(-n for n in reversed(orders)), -position)


def _step(start: ModuleMonomial, end: ModuleMonomial) -> ModuleMonomial:
    return tuple(map(sub, end, start, strict=True))


def _shifted(terms: SparseVector, step: ModuleMonomial) -> SparseVector:
    return {tuple(map(add, key, step, strict=True)): value for key, value in terms.items()}


def _divides(divisor: ModuleMonomial, key: ModuleMonomial) -> bool:
    return all(map(le, key[2:-1], divisor[2:-1], strict=True))


def _least_multiple(first: ModuleMonomial, second: ModuleMonomial) -> ModuleMonomial:
    exponents = tuple(map(min, first[2:-1], second[2:-1], strict=True))
    return (1, -sum(exponents), *exponents, first[-1])
