import json
import re

import pytest
import sympy

import derive
from derive import display
from derive.display.neurons import abbreviated, readable_neurons
from derive.display.styles import Latex
from derive.syntax import read_expression

EQUATIONS = [
    ("u_xx + nu^2 u", None),
    ("rho c_p T_t = k T_xx", None),
    ("i psi_t + psi_xx", None),
    ("u_xx + u_yy + 4 u = x", None),
    ("y'' = x y", None),
    ("mu laplace(v) = grad(p); div(v) = 0", ["x", "y"]),
]


@pytest.fixture(scope="module", params=EQUATIONS, ids=lambda case: case[0])
def derivation(request):
    return derive.activations(request.param[0], coords=request.param[1])


def residual(operator, field):
    """Of a field at one point, by SymPy's own differentiation."""
    parts = operator.without_sources().apply(field)
    names = sorted(set().union(*(part.free_symbols for part in parts)), key=str)
    return max(abs(part.xreplace({name: 0.3 + 0.1 * k for k, name in enumerate(names)}).evalf()) for part in parts)


def test_the_formulas_in_a_record_read_back_as_solutions(derivation):
    record = json.loads(json.dumps(display.record(derivation)))
    assert derive.parse(record["equation"]) == derivation.operator
    fields = [field for family in record["families"] if family["primary"] for field in family["activations"]]
    assert fields
    for field in fields:
        assert residual(derivation.operator, [read_expression(entry) for entry in field]) < 1e-12


def test_named_parts_stand_for_what_they_replace():
    derivation = derive.activations("E_t = curl(B); B_t = -curl(E); div(E) = 0", coords=["x", "y", "t"])
    fields = readable_neurons(derivation.operator, derivation.primary[0]).fields * 3
    short, names = abbreviated(derivation.operator, fields)
    assert names
    assert [tuple(entry.subs(list(names.items())) for entry in field) for field in short] == list(fields)


def test_the_text_has_its_sections_in_order_and_stays_short(derivation):
    text = str(derivation)
    titles = [line for line in text.splitlines() if line in ("Equation", "Activations", "Kernel", "Proof")]
    assert titles == ["Equation", "Activations", "Kernel", "Proof"]
    assert "van den Boogaart" in text
    assert len(text.splitlines()) < 60
    assert all(family.name in display.text(derivation, in_full=True) for family in derivation.families)


def test_heat_is_shown_with_one_cosine_and_its_priors():
    text = str(derive.activations("u_t = 0.3 a u_xx"))
    assert "u_t - 0.3*a*u_xx = 0" in text
    assert re.search(r"φ = exp\(.*\)\*cos\([^()]*\)\n +with \w+ ~ normal\(0, 1\), b ~ uniform\(0, 2\*pi\)", text)


def test_complex_roots_keep_their_imaginary_parts():
    assert re.search(r"sin\(x\*Im\(q\d\)\)", str(derive.activations("u_xxx + u_x + u")))


def test_latex_is_balanced_ascii(derivation):
    latex = derivation._repr_latex_()
    assert latex.isascii() and latex.count("{") == latex.count("}") and latex.count(r"\left") == latex.count(r"\right")
    assert not re.search(r"\\text\{[^}]*[_^&]", latex)


def test_latex_names_are_as_typed():
    assert Latex().math(sympy.Symbol("kdot_nu")) == r"\mathit{kdot}_{\nu}"
    assert Latex().math(sympy.Symbol("x1'") ** 2) == "{x_{1}'}^{2}"
