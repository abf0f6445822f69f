"""What the families of a system are, checked by numerical differentiation and against known solutions."""

from dataclasses import replace
from itertools import product

import mpmath
import numpy as np
import pytest
import sympy

import derive
from derive import driver
from derive.operator import symbol
from derive.proof.families import prove
from derive.rules.systems import multipliers

x, y, z, t = map(symbol, "xyzt")


def some_values(symbols, low, seed=0):
    rng = np.random.default_rng(seed)
    return {name: sympy.Float(low + rng.uniform(0.2, 0.9), 40) for name in sorted(symbols, key=str)}


def with_root(family, values):
    if not family.root:
        return values
    polynomial = sympy.Poly(family.root.polynomial.xreplace(values), family.root.symbol)
    return values | {family.root.symbol: polynomial.nroots(n=40, maxsteps=200)[-1]}


def numerical_residual(operator, field, values):
    """By mpmath's finite differences, relative to the size of the terms."""
    functions = [sympy.lambdify(operator.variables, entry.xreplace(values), "mpmath") for entry in field]
    point = [mpmath.mpf(20 + 3 * k) / 13 for k in range(len(operator.coords))]
    rows = [
        [
            complex(term.coefficient.xreplace(values)) * mpmath.diff(functions[term.unknown], point, term.orders)
            for term in row.terms
        ]
        for row in operator.rows
    ]
    size = sum(abs(term) for row in rows for term in row) + sum(abs(function(*point)) for function in functions)
    return sum(abs(sum(row)) for row in rows) / size


def test_the_last_neuron_of_every_group_obeys_its_system(system):
    operator = system.operator
    for family in {family.group: family for family in system.families}.values():
        values = some_values([*operator.parameters, *(weight.symbol for weight in family.weights)], 0)
        assert numerical_residual(operator, family.neurons[-1], with_root(family, values)) < 1e-9, family.name


@pytest.mark.parametrize("name", ["oscillators", "stokes", "maxwell", "dirac", "timoshenko", "killing"])
def test_the_prover_rejects_a_corrupted_neuron(named, name):
    derivation = named(name)
    family = derivation.primary[0]
    *others, last = family.profiles[-1]
    corrupted = replace(family, profiles=((*others, last + derivation.operator.variables[-1]),))
    assert not prove(derivation.operator, corrupted).holds


@pytest.mark.parametrize(
    ("name", "dimension"),
    [("oscillators", 4), ("jordan", 2), ("algebraic", 2), ("circuit", 2), ("quintic", 5), ("four-points", 4)]
    + [("killing", 6), ("conformal", 10)],
)
def test_a_finite_basis_has_the_right_size_and_is_real_and_independent(named, name, dimension):
    derivation = named(name)
    operator, basis = derivation.operator, sympy.Matrix.hstack(*(sympy.Matrix([b]) for b in derivation.basis))
    basis = basis.xreplace({root: root.eval_approx(30) for root in basis.atoms(sympy.CRootOf)})
    basis = basis.xreplace(some_values(operator.parameters, 0))
    points = (some_values(operator.variables, k / 2 - 1.5, seed=k) for k in range(6))
    samples = np.vstack([np.array(basis.xreplace(point).evalf(), complex) for point in points])
    assert np.linalg.matrix_rank(samples, tol=1e-8) == len(derivation.basis) == dimension
    assert np.abs(samples.imag).max() < 1e-12
    assert numerical_residual(operator, basis[:, -1], some_values(operator.parameters, 0)) < 1e-9


@pytest.mark.parametrize("damping", ["2 sqrt(2) b + 2 a", "2 sqrt(k m) b + k m a"])
def test_a_double_root_behind_a_square_root_is_found(damping):
    (family,) = derive.activations(f"a_t = b; b_t + {damping} = 0", unknowns=["a", "b"]).families
    assert family.root is None
    assert [any(entry.has(t) for entry in profile) for profile in family.profiles] == [False, True]


@pytest.mark.parametrize(
    ("name", "profiles", "spanned"),
    [("maxwell", 3, 2), ("conductor", 3, 2), ("divergence-free", 3, 2), ("curl-free", 1, 1), ("dirac", 2, 1)],
)
def test_few_profiles_span_the_null_space_along_every_axis(named, name, profiles, spanned):
    derivation = named(name)
    for family in derivation.primary:
        assert len(family.profiles) == profiles
        for pattern in list(product([0, 1], repeat=len(family.weights)))[1:]:
            values = some_values(derivation.operator.parameters, 0)
            values |= {
                w.symbol: sympy.S(on * (k + 2)) for k, (w, on) in enumerate(zip(family.weights, pattern, strict=True))
            }
            matrix = np.array(sympy.Matrix(family.profiles).xreplace(with_root(family, values)).evalf(), complex)
            strengths = np.linalg.svd(matrix, compute_uv=False)
            assert strengths[spanned - 1] > 0.5 * strengths[0]


@pytest.mark.parametrize(
    "text",
    [
        "a_t = b/10 - 1000 a; b_t = 1000 a - 3 b + c/100; c_t = 2 b - c/50 + d/1000; d_t = c/100 - d/500",
        "a_tt + a = b/1e4; b_tt + 2 b = (a + c)/1e4; c_tt + 5 c = (b + d)/1e4; d_tt + 9 d = c/1e4",
    ],
)
def test_modes_of_stiff_and_weakly_coupled_systems_keep_their_digits(text):
    derivation = derive.activations(text)
    (family,) = derivation.families
    rate = family.root.symbol
    matrix, vector = (
        sympy.lambdify(rate, part) for part in (derivation.operator.symbol_matrix([rate]), family.profiles[0])
    )
    for root in map(complex, sympy.Poly(family.root.polynomial, rate).nroots(n=30, maxsteps=200)):
        size = (abs(matrix(root)) + abs(matrix(0))) @ np.abs(vector(root))
        assert np.linalg.norm(matrix(root) @ vector(root)) < 1e-13 * np.linalg.norm(size)


def test_units_change_no_count(named):
    operator = named("maxwell").operator
    assert [len(f.profiles) for f in derive.activations(operator, params={"c": 299792458}).primary] == [3]
    (waves,) = derive.activations(named("elasticity").operator, params={"mu": 8e10, "lam": 1.1e11}).primary
    assert len(waves.profiles) == 2


def test_acoustics_has_steady_vortices_besides_sound(named):
    steady = [family for family in named("acoustics").primary if family.rates[-1] == 0]
    pressure = named("acoustics").operator.unknowns.index("p")
    assert [[profile[pressure] for profile in family.profiles] for family in steady] == [[0, 0, 0]]


def test_an_uncontrollable_mode_is_used_together_with_the_free_function(named):
    potentials, mode = named("uncontrollable").primary
    assert (mode.size, mode.rates, mode.group) == (1, (-1,), potentials.group)


def test_a_coupling_that_the_neurons_need_is_a_condition_and_a_loss_is_not(named):
    assert sympy.Ne(symbol("k"), 0) in named("diffusion").conditions
    assert not any(condition.has(symbol("R"), symbol("G")) for condition in named("telegrapher").conditions)


def test_the_sources_of_stokes_flow_span_the_stokeslet(named):
    derivation = named("stokes-3d")
    (family,) = derivation.select("sources")
    r = sympy.sqrt(x**2 + y**2 + z**2)
    stokeslet = {"ux": 1 / r + x**2 / r**3, "uy": x * y / r**3, "uz": x * z / r**3, "p": 6 * x / r**3}
    fields = sympy.Matrix([*family.profiles, [stokeslet[name] for name in derivation.operator.unknowns]]).T
    fields = fields.xreplace({symbol("mu"): 3} | {weight.symbol: 0 for weight in family.weights})
    samples = np.vstack([np.array(fields.xreplace(some_values([x, y, z], -0.5, seed)), float) for seed in range(4)])
    # Three point forces and a source of mass.
    assert np.linalg.matrix_rank(samples, tol=1e-9) == len(family.profiles) == 4


def test_ridges_take_the_activation_that_the_user_names():
    derivation = derive.activations("u_t + p_x = 0; p_t + 4 u_x = 0", ridge="erf")
    assert {family.kind for family in derivation.primary} == {"ridge"}
    assert all(entry.has(sympy.erf) for family in derivation.primary for entry in family.profiles[0])
    with pytest.raises(derive.Error, match="cannot be a ridge"):
        derive.activations("a_t = b; b_t = -a", ridge="tanh")


def test_cramers_rule_takes_over_when_syzygies_cost_too_much(monkeypatch, named):
    monkeypatch.setattr(multipliers, "EFFORT", 0)
    for name in ("maxwell", "stokes", "divergence-free"):
        derivation = derive.activations(named(name).operator)
        assert derivation.completeness.holds is True
        assert not [note for note in derivation.notes if "are those for positive" not in note]


def test_a_system_past_the_time_limit_is_refused(monkeypatch):
    monkeypatch.setattr(driver, "TIME_LIMIT", 0.05)
    rows = [" + ".join(f"k{i}{j} {u}_xx + m{i}{j} {u}_y" for j, u in enumerate("abcdfg")) for i in range(6)]
    with pytest.raises(derive.Error, match="took more than"):
        derive.activations(";".join(rows), unknowns=list("abcdfg"))
