"""The Groebner engine against SymPy's own."""

import random

import pytest
import sympy
from sympy.polys.rings import PolyRing

from derive.rules.systems.modules import Exhausted, Module, syzygies
from derive.rules.systems.symbol import Algebra

x, y = sympy.symbols("x y")
ALGEBRA = Algebra(PolyRing([x, y], sympy.ZZ), ())


def random_vectors(seed, count, size):
    rng, terms = random.Random(seed), [1, x, y, x * y, x**2, y**2]

    def entry():
        return ALGEBRA.ring(sum(rng.randint(1, 3) * term for term in rng.sample(terms, 2)))

    return [tuple(entry() for _ in range(size)) for _ in range(count)]


@pytest.mark.parametrize("seed", range(8))
def test_syzygies_cancel_and_generate_those_of_sympy(seed):
    vectors = random_vectors(seed, 3, 1 + seed % 2)
    found = list(syzygies(ALGEBRA, vectors))
    for relation in found:
        assert not any(
            sum(c * entry for c, entry in zip(relation, column, strict=True)) for column in zip(*vectors, strict=True)
        )
    ring, module = sympy.QQ.old_poly_ring(x, y), Module(ALGEBRA, found)
    theirs = ring.free_module(len(vectors[0])).submodule(*([entry.as_expr() for entry in v] for v in vectors))
    for relation in theirs.syzygy_module().gens:
        entries = [ring.to_sympy(entry) for entry in relation]
        scale = sympy.lcm_list([c.q for entry in entries for c in sympy.Poly(entry, x, y).coeffs()])
        assert tuple(ALGEBRA.ring(scale * entry) for entry in entries) in module


def test_constants_are_divided_by_and_rates_are_not():
    k = sympy.Symbol("k")
    algebra = Algebra(PolyRing([x, k], sympy.ZZ), (k,))
    module = Module(algebra, [(algebra.ring((k + 1) * x),)])
    assert (algebra.ring(x),) in module
    assert (algebra.ring(k + 1),) not in module


def test_work_is_capped():
    with pytest.raises(Exhausted):
        list(syzygies(ALGEBRA, random_vectors(0, 4, 2), effort=20))
