"""The families against an independent count of Taylor coefficients, in floating point and by prolongation."""

import math
import random
from itertools import product

import numpy as np
import pytest
import scipy.linalg
import sympy

import derive
from derive.operator import Equation, Operator
from derive.rules.systems import completeness, rule

ORDER, PROLONGED = 2, 9


def monomials(dimension, degree):
    return sorted((m for m in product(range(degree + 1), repeat=dimension) if sum(m) <= degree), key=sum)


def random_system(seed):
    rng = random.Random(seed)
    dimension, size, degree = rng.choice([1, 2, 2, 2, 3]), rng.choice([1, 2, 2, 3]), rng.choice([1, 2, 2])
    degree = 1 if dimension == 3 else degree
    pool = [m for m in monomials(dimension, degree) if seed % 2 or sum(m) == degree]
    units = [-2, -1, 1, 1, 2, sympy.I if seed % 5 == 0 else 1]

    def equation():
        keys = [(rng.randrange(size), rng.choice(pool)) for _ in range(rng.randint(1, 4))]
        return Equation.of({key: sympy.S(rng.choice(units)) for key in keys})

    rows = tuple(equation() for _ in range(rng.randint(2 if size == 1 else 1, size + 1)))
    return Operator(tuple("xyz"[:dimension]), tuple("uvw"[:size]), rows)


def allowed_jets(operator):
    """The low derivatives at the origin that extend to a solution of all the differentiated equations."""
    dimension, size = len(operator.coords), len(operator.unknowns)
    top = PROLONGED if dimension < 3 else 5
    columns = {key: k for k, key in enumerate(product(monomials(dimension, top), range(size)))}
    rows = []
    for row in operator.rows:
        for shift in monomials(dimension, top - max(sum(term.orders) for term in row.terms)):
            rows.append(np.zeros(len(columns), complex))
            for term in row.terms:
                rows[-1][columns[tuple(np.add(shift, term.orders)), term.unknown]] = complex(term.coefficient)
    return scipy.linalg.null_space(np.array(rows))[: size * math.comb(dimension + ORDER, ORDER)]


def neuron_jets(family, rng):
    """The same derivatives of a family's real or complex neurons, at random weights and at every root."""
    zero = dict.fromkeys(family.variables, 0)
    jets = []
    for profile in family.profiles:
        for orders in monomials(len(family.variables), ORDER):
            for entry in profile:
                for x, rate, order in zip(family.variables, family.rates, orders, strict=True):
                    for _ in range(order):
                        entry = entry.diff(x) + rate * entry
                jets.append(entry.xreplace(zero))
    weights, root = [weight.symbol for weight in family.weights], family.root
    evaluate = sympy.lambdify([*weights, root.symbol if root else sympy.Dummy()], jets, "numpy", dummify=True)
    polynomial = sympy.lambdify(weights, sympy.Poly(root.polynomial, root.symbol).all_coeffs()) if root else None
    columns = []
    for draw in rng.normal(size=(30 if weights else 1, len(weights))) + 0j:
        for value in np.roots(polynomial(*draw)) if root else [0]:
            for jet in np.array(evaluate(*draw, value), complex).reshape(len(family.profiles), -1):
                jet /= np.linalg.norm(jet) or 1
                columns += {"whole": [jet], "real": [jet.real], "both": [jet.real, jet.imag]}[family.part]
    return columns


def rank(matrix):
    return np.linalg.matrix_rank(matrix, tol=1e-9) if matrix.size else 0


@pytest.mark.parametrize("seed", range(60))
def test_neurons_of_a_random_system_span_exactly_the_allowed_jets(seed):
    operator = random_system(seed)
    allowed = allowed_jets(operator)
    if not rank(allowed):
        with pytest.raises(derive.Error, match="only the zero solution"):
            derive.activations(operator)
        return
    derivation, rng = derive.activations(operator), np.random.default_rng(seed)
    spanned = np.array([jet for family in derivation.primary for jet in neuron_jets(family, rng)]).T
    assert rank(spanned) == rank(allowed) == rank(np.hstack([spanned, allowed]))
    assert derivation.completeness.holds is True
    assert not derivation.notes


def test_named_systems_are_complete_and_say_why(system):
    assert system.status == "proved"
    assert system.completeness.holds is True
    assert "Taylor coefficients" in system.completeness.evidence
    assert not [note for note in system.notes if "are those for positive" not in note]


def test_a_lost_component_is_noticed(monkeypatch):
    found = rule.components_of
    monkeypatch.setattr(rule, "components_of", lambda *arguments: found(*arguments)[:-1])
    verdict = derive.activations("u_xx = 0; u_xy = 0").completeness
    assert verdict.holds is False
    assert "span only" in verdict.evidence


def test_without_the_count_the_decomposition_stands_alone(monkeypatch):
    def exhausted(*_):
        raise completeness.Exhausted

    monkeypatch.setattr(completeness, "allowed_jets", exhausted)
    verdict = derive.activations("u_x = v_y; u_y = -v_x").completeness
    assert verdict.holds is True
    assert "Taylor" not in verdict.evidence


def test_coefficients_that_may_be_related_leave_completeness_open():
    derivation = derive.activations("a_t = cos(q) a - sin(q) b; b_t = sin(q) a + cos(q) b", unknowns=["a", "b"])
    assert derivation.completeness.holds is None


@pytest.mark.parametrize("text", ["a_t = b; b = 0; a + b_t = 0", "u_x = u; u_y = v; v_x = 2 v; u_y = u + 2 v"])
def test_a_system_with_only_the_zero_solution_is_reported(text):
    with pytest.raises(derive.Error, match="only the zero solution"):
        derive.activations(text)
