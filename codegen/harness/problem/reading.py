"""From a problem file, or the same as a dictionary, to a `Problem`."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from codegen.geometry.reading import read_domain, read_outline
from codegen.harness.problem.coefficients import Coefficients, read_bounds
from codegen.harness.problem.conditions import Condition, read_conditions
from codegen.harness.problem.files import known_keys, read_problem_file
from codegen.harness.problem.problem import Problem
from derive.box import SHAPES, real_number
from derive.errors import Error
from derive.operator import Operator
from derive.syntax import parse
from derive.syntax.names import by_name, in_customary_order
from derive.syntax.run_ins import product_in

type ProblemSource = str | os.PathLike[str] | Mapping[str, Any] | Problem
MAX_CONDITIONS = 500
_PRIME = re.compile(r"""['"’′″‴⁗]|prime""")
_CONSTANTS = {"Pi": "pi", "I": "i", "E": "e"}
"""The names that other programs have for them."""


def read_problem(
    source: ProblemSource, *, params: Mapping[str, Any] | None = None, tolerance: float | None = None
) -> Problem:
    """`params` and `tolerance` take the place of the problem's own."""
    if isinstance(source, Problem):
        return source
    if not isinstance(source, str | os.PathLike | Mapping):
        raise Error(f"a problem is the path of a TOML file, or a dictionary, not {type(source).__name__}")
    table = known_keys(source) if isinstance(source, Mapping) else read_problem_file(Path(source))
    for key, example in (("equation", '"u_t = u_xx"'), ("domain", "{ x = [0, 1], t = [0, 1] }")):
        if key not in table:
            raise Error(f"the problem has no {key}; add one, such as {key} = {example}")
    values = {**by_name(table.get("params", {}), "params"), **by_name(params or {}, "params")}
    learn = read_bounds(table["learn"] if isinstance(table.get("learn"), Mapping) else _texts(table, "learn", ","))
    guessed = {name: values.pop(name) for name in learn if name in values}
    table["domain"] = by_name(table["domain"], "the domain")
    operator = _operator(table, values, learn)
    domain = read_domain(table["domain"], operator.coords, operator.values)
    conditions = read_conditions(_texts(table, "conditions", "\n"), operator, domain)
    _check_parameters(operator, conditions, learn)
    if learn and table.get("data") is None:
        raise Error("`learn` needs something to learn from; add `data`")
    formulas = [*operator.parts, *(part for condition in conditions for part in condition.equation.parts)]
    coefficients = Coefficients.of(learn, formulas, {name: real_number(g, values) for name, g in guessed.items()})
    tolerance = _tolerance(table.get("tolerance") if tolerance is None else tolerance)
    return Problem(operator, domain, conditions, table.get("data"), coefficients, tolerance)


def _texts(table: Mapping[str, Any], key: str, separator: str) -> list[str]:
    given = table.get(key, [])
    texts = given.split(separator) if isinstance(given, str) else given
    if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
        raise Error(f"`{key}` must be a list of texts in quotes, not {given!r:.200}")
    if len(texts) > MAX_CONDITIONS:
        raise Error(f"`{key}` may have {MAX_CONDITIONS} entries, and has {len(texts)}")
    return [text.strip(" ") for text in texts if text.strip()]


def _operator(table: Mapping[str, Any], values: Mapping[str, Any], learn: Collection[str]) -> Operator:
    """Where the equation leaves its coordinates open, as `laplace(u)` and `u''` do, the domain names them."""
    equation = table["equation"]
    text = " ".join(map(str, equation)) if isinstance(equation, list | tuple) else str(equation)

    def parsed(coords: list[str]) -> Operator:
        unknowns = _texts(table, "unknowns", ",") or None
        return parse(equation, coords=coords or None, unknowns=unknowns, params=values, names=learn)

    if "coords" in table or isinstance(equation, Operator):
        return parsed(_texts(table, "coords", ","))
    named = _domain_coords(table["domain"], values)
    try:
        operator = parsed([])
    except Error:
        return parsed(named)
    primes = len(named) == len(operator.coords) == 1 and _PRIME.search(text)
    return parsed(named) if primes or set(operator.coords) < set(named) else operator


def _domain_coords(domain: Mapping[str, Any], values: Mapping[str, Any]) -> list[str]:
    names = [str(key) for key in domain if key not in SHAPES]
    if outline := read_outline(domain, values):
        names += [name for name in "xyz" if name not in names][: len(outline.low)]
    return list(in_customary_order(names))


def _tolerance(given: Any) -> float | None:
    if given is None:
        return None
    if not 0 < (tolerance := real_number(given)) < 1:
        raise Error(f"the tolerance is a relative error between 0 and 1, such as 1e-6, not {tolerance:g}")
    return tolerance


def _check_parameters(operator: Operator, conditions: Sequence[Condition], learn: Collection[str]) -> None:
    used = set(operator.parameters)
    for condition in conditions:
        used |= condition.symbols - {*condition.variables, *condition.normals.values()}
    names = {str(parameter) for parameter in used}
    if missing := sorted(names - set(learn)):
        advice = f"add params = {{ {missing[0]} = ... }}, or list it in `learn`"
        meant = _CONSTANTS.get(missing[0]) or product_in(missing[0], operator.coords)
        raise Error(f"no value for {', '.join(missing)}; {advice}" + (f", or write `{meant}`" if meant else ""))
    if absent := sorted(set(learn) - names):
        raise Error(f"`learn` lists {', '.join(absent)}, which is no parameter of the equation or the conditions")
