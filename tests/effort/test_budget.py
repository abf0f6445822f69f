import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy
from sympy.abc import a, b, x, y

import derive
from derive.budget import OverBudget, budget, spend
from derive.errors import NoFamily
from derive.factoring import factored
from derive.sizes import expanded_terms, nodes
from derive.standalone import fundamental

COUNT = """
import json, sys
import derive
from derive import budget

def steps(equation):
    with budget.budget(10**9):
        derive.activations(equation)
        return budget._thread.account.spent

operators = [derive.parse(equation) for equation in sys.argv[1:]]
print(json.dumps([[steps(operator) for operator in operators] for _ in range(2)]))
"""


def test_the_budget_that_ran_out_is_the_one_that_reports():
    with budget(10):
        with pytest.raises(OverBudget), budget(3):
            spend(4)
        spend(10)
    reached = []
    with pytest.raises(OverBudget), budget(3):
        try:
            with budget(10):
                spend(4)
        except OverBudget:
            reached.append("the inner handler")
    assert not reached


def test_other_threads_spend_nothing():
    with budget(10), ThreadPoolExecutor(1) as pool:
        assert pool.submit(sympy.factor, x**4 - y**4).result() == (x - y) * (x + y) * (x**2 + y**2)
        with pytest.raises(OverBudget), budget(5):
            sympy.factor(x**4 - y**4)


def test_the_count_depends_on_no_cache_import_or_hash_seed():
    equations = ["(1 - x^2) u_xx - 2 x u_x + n (n + 1) u", "u_t = u_rr + u_r / r", "u_t + x exp(t) u_x + t sin(t) u"]
    counts = []
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        counts += json.loads(subprocess.check_output([sys.executable, "-c", COUNT, *equations], env=environment))
    assert counts == [counts[0]] * 4
    assert min(counts[0]) > 1000


@pytest.mark.parametrize("expression", [(x + y + 1) ** 7, sympy.prod(x + k for k in range(9)), sympy.sin((a + b) ** 5)])
def test_the_size_of_an_expansion_is_bounded_closely(expression):
    terms = max(len(part.args) for part in sympy.expand(expression).atoms(sympy.Add))
    assert terms <= expanded_terms(expression) <= 3 * terms
    assert nodes(expression) == len(list(sympy.preorder_traversal(expression)))


@pytest.mark.parametrize(
    "equation",
    ["u_xx + (a + b + c + d + f)^100 u", "u_xx + u/(x + a + b + c)^200"],
)
def test_vast_algebra_is_refused_before_it_is_done(equation):
    with pytest.raises(NoFamily, match="too much work"):
        derive.activations(equation)


@pytest.mark.parametrize("power", [sympy.exp(10**7 * x), sympy.exp(-500 * (x - sympy.Rational(3, 10)) ** 2)])
def test_the_degree_that_sympy_gives_a_steep_exponential_is_paid_for(power):
    with pytest.raises(OverBudget), budget(8_000_000):
        sympy.factor(1 + x * power + power**2)


@pytest.mark.parametrize("power", [sympy.exp(-(10**7) * (x - 1) ** 2), x ** sympy.Rational("1.2345"), 2 ** (999 * x)])
def test_powers_with_long_exponents_are_factored_as_variables(power):
    with budget(100_000):
        found = factored(y**2 + (1 + x) * y * power + x * power**2)
    assert sum(factor.has(y) for factor in found.args) == 2
    expected = (y + power) * (y + x * power)
    assert abs((found / expected).evalf(30, subs={x: sympy.Rational("1.0001"), y: 3}) - 1) < 1e-20


@pytest.mark.parametrize("k", ["1 + exp(-((x - 0.33)/0.01)^2)", "1 + x^1.2345"])
def test_a_pde_without_a_family_is_declined_by_its_rules(k):
    with pytest.raises(NoFamily, match="no rule gives"):
        derive.activations(f"diff(({k}) u_x, x) + u_yy", domain={"x": (0, 1), "y": (0, 1)})


def test_a_steep_exponential_keeps_its_characteristics():
    assert derive.activations("u_t + (1 + exp(1234.5 x)) u_x").status == "proved"


def test_no_import_spends_from_a_budget():
    """It would make the first count differ from later ones, and could leave the module broken."""
    program = (
        "import importlib, pkgutil, derive\n"
        "from derive.budget import budget\n"
        "with budget(0):\n"
        "    for module in pkgutil.walk_packages(derive.__path__, 'derive.'): importlib.import_module(module.name)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_a_high_order_is_refused_on_a_small_mesh(monkeypatch):
    sizes, joined = [], fundamental._joined_solutions
    monkeypatch.setattr(fundamental, "_joined_solutions", lambda mesh: sizes.append(len(mesh.breaks)) or joined(mesh))
    with pytest.raises(NoFamily, match="order 20 loses too many digits"):
        derive.activations("diff(u, x, 20) + gamma(2 + x) u", domain={"x": (0, 1)})
    assert max(sizes) < 1000


def test_a_high_order_is_proved():
    assert len(derive.activations("diff(u, x, 20) + x u").basis) == 20


def test_an_endless_integral_gives_way_to_the_computed_basis():
    assert derive.activations("u_x + u/(x^30 + x + 1)", domain={"x": (0, 1)}).status == "numerical"


def test_an_endless_average_gives_way_to_quadrature():
    kernel = derive.kernel_of("max(0, w x + b)^30", priors={"w": "normal(0, s)", "b": "normal(0, 1)"})
    assert isinstance(kernel, sympy.Integral)
