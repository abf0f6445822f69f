"""Proofs as JSON. Checking one again trusts nothing in it: the formulas are read from their text and proved afresh."""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import islice
from typing import Any

import sympy
from sympy import Matrix

from derive import display
from derive.deadline import TIME_LIMIT as OUTER_LIMIT
from derive.deadline import time_limit
from derive.display.records import FORMAT, operator_record
from derive.driver import activations
from derive.errors import Error
from derive.family import Root
from derive.operator import Operator, symbol
from derive.precision import own_precision
from derive.proof import conditions
from derive.proof.steps import Step
from derive.proof.zero import annihilates, is_zero
from derive.syntax import parse_printed, read_expression, read_matrix, read_values
from derive.syntax.printing import expression_text
from derive.verification.differences import Path, differences, path_text
from derive.verification.first_format import LATER_KEYS, AsFirstSaved, ridge_in
from derive.verification.verdict import (
    Status,
    Verdict,
    Witness,
    condition_text,
    refuted_or_open,
    status_of,
    steps_text,
)
from derive.verification.verify import TIME_LIMIT, verify

_FORMULAS = frozenset({"kernel", "basis", "particular", "activations", "neurons"})
_MOST_NAMED = 5
_NOT_A_PROOF = "this is not a saved proof; save one with `nullbasis verify ... --json` or `nullbasis derive ... --json`"


@dataclass(frozen=True)
class Recheck:
    """The outcome of proving a saved record afresh."""

    operator: Operator
    proof: tuple[Step, ...]

    @property
    def status(self) -> Status:
        return status_of(self.proof)

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __str__(self) -> str:
        return f"equation: {self.operator}\n\n{steps_text(self.proof)}\n\n{self.status}"


@own_precision()
def record(result: Verdict | Recheck) -> dict[str, Any]:
    common = {**operator_record(result.operator), "status": result.status, "proof": list(map(asdict, result.proof))}
    if isinstance(result, Recheck):
        return common
    taken, mercer = result.operator.coords + result.operator.unknowns, result.mercer
    return common | {
        result.kind: expression_text(result.subject, taken),
        "domain": result.domain,
        "reason": result.reason,
        "region": list(map(condition_text, result.region)) if result else None,
        "witness": result.witness and _witness_record(result.witness),
        "remedies": list(result.remedies),
        "mercer": mercer
        and {
            "basis": [expression_text(function, taken) for function in mercer.basis],
            "activation": expression_text(mercer.activation, taken),
            "priors": mercer.priors,
        },
    }


@own_precision()
def recheck(saved: Any, seconds: float = TIME_LIMIT) -> Recheck:
    """Check the record of a verdict or of a derivation again."""
    operator = parse_printed(_field(saved, "equation", str), _names(saved, "coords"), _names(saved, "unknowns"))
    operator = replace(operator, values=_values(saved, operator))
    with time_limit(max(seconds, OUTER_LIMIT), "checking this proof took more than {}; allow more with --seconds"):
        steps = _of_derivation(saved, operator) if "families" in saved else _of_verdict(saved, operator, seconds)
        return Recheck(operator, tuple(steps))


def _witness_record(witness: Witness) -> dict[str, Any]:
    return {
        "quantity": witness.quantity,
        "value": expression_text(witness.value),
        "point": {name: str(value) for name, value in witness.point.items()},
        "residual": None if witness.residual is None else expression_text(witness.residual),
        "gram_points": [list(map(str, point)) for point in witness.gram_points],
    }


def _field(saved: Any, key: str, kind: type) -> Any:
    if not isinstance(saved, Mapping) or not isinstance(saved.get(key), kind):
        raise Error(f"`{key}` is missing or malformed, so {_NOT_A_PROOF}")
    return saved[key]


def _names(saved: Any, key: str) -> list[str]:
    return [str(name) for name in _field(saved, key, list)]


def _of_verdict(saved: Mapping[str, Any], operator: Operator, seconds: float) -> Iterator[Step]:
    kind = "activation" if "activation" in saved else "kernel"
    subject: dict[str, Any] = {kind: _read(_field(saved, kind, str), operator)}
    verdict = verify(operator, **subject, domain=saved.get("domain"), seconds=seconds)
    yield from verdict.proof
    if verdict:
        found = record(verdict)
        yield _as_proved(saved, found if "domain" in saved else _less(found, ["domain"]), operator)


def _of_derivation(saved: Mapping[str, Any], operator: Operator) -> Iterator[Step]:
    """The saved neurons are proved from their text. All else must be what deriving the equation again proves."""
    if not (families := _field(saved, "families", list)):
        raise Error(f"it has no families, so {_NOT_A_PROOF}")
    if saved.get("format", FORMAT) != FORMAT:
        raise Error(f"this proof has the format {saved['format']!r}, which is not known; upgrade nullbasis")
    steps = [_of_family(family, operator) for family in families]
    yield from steps
    if not all(step.holds for step in steps):
        return
    is_first_format = "format" not in saved
    ridge = ridge_in(saved, operator) if is_first_format else saved.get("ridge") and _field(saved, "ridge", str)
    derivation = activations(operator, domain=saved.get("domain") and _field(saved, "domain", dict), ridge=ridge)
    yield from (step for step in derivation.proof if not step.claim.startswith("O φ = 0 for all"))
    shown = derivation
    if is_first_format:
        regions = [_field(family, "region", str) for family in families]
        shown = AsFirstSaved.like(derivation, regions, [_field(family, "conditions", list) for family in families])
    found = _less(display.record(shown), LATER_KEYS if is_first_format else ())
    if "latex" in saved:
        short = display.latex(shown)
        found["latex"] = short if saved["latex"] == short else display.latex(shown, in_full=True)
    yield _as_proved(saved, found, operator)
    if unstated := [condition for condition in derivation.conditions if condition not in shown.conditions]:
        proviso = " and ".join(map(conditions.condition_text, unstated))
        yield Step(f"all this holds only if {proviso}", True, "the file's format does not state it; save it again")


def _as_proved(saved: Mapping[str, Any], found: Mapping[str, Any], operator: Operator) -> Step:
    """Every field of the file against the record of the new proof. A formula may be written in another way."""

    def agree(path: Path, one: str, other: str) -> bool:
        if _FORMULAS.isdisjoint(path):
            return False
        with suppress(Error):
            first, second = (read_matrix(text, names=_declared(operator)) for text in (one, other))
            return first.shape == second.shape and all(map(is_zero, first - second))
        return False

    claim = "the file states what was proved"
    if altered := list(islice(differences(dict(saved), json.loads(json.dumps(found)), agree), _MOST_NAMED)):
        return Step(claim, None, f"its {', '.join(map(path_text, altered))} came out differently")
    return Step(claim, True, "each of its fields is what the new proof gives")


def _less(table: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if key not in keys}


def _values(saved: Mapping[str, Any], operator: Operator) -> dict[str, sympy.Expr]:
    """They are already in the equation, so all that can be checked is that they are numbers, for no name in it."""
    values = read_values(_field(saved, "values", dict))
    if clash := sorted(values.keys() & {*_declared(operator), *operator.unknowns}):
        raise Error(f"it gives a value to {clash[0]}, which its equation still holds, so {_NOT_A_PROOF}")
    return values


def _declared(operator: Operator) -> list[str]:
    return [*operator.coords, *map(str, operator.parameters)]


def _of_family(family: Any, operator: Operator) -> Step:
    claim = f"O φ = 0 for the {_field(family, 'name', str)}"
    if family.get("kind") == "computed":
        return Step(claim, None, "a computed basis has a measured residual, and no proof")
    neurons = _field(family, "neurons", list)
    return _obeys(claim, operator, neurons, family.get("root") and _field(family, "root", dict))


def _obeys(claim: str, operator: Operator, texts: list[Any], roots: Mapping[str, Any] | None = None) -> Step:
    """Every name reads as real, so each root is put back as a complex symbol."""
    unknown = {symbol(name): sympy.Dummy(name) for name in roots or {}}
    polynomials = (read_expression(text, names=operator.coords).xreplace(unknown) for text in (roots or {}).values())
    modulo = list(map(Root, unknown.values(), polynomials, strict=True))
    if not texts or not all(root.polynomial.is_polynomial(root.symbol) for root in modulo):
        raise Error(f"a family has no neurons, or a root no polynomial, so {_NOT_A_PROOF}")
    for matrix in (_read(text, operator).xreplace(unknown) for text in texts):
        if not all(annihilates(operator, column, modulo=modulo) for column in matrix.T.tolist()):
            witness = None if modulo else verify(operator, activation=matrix).witness
            return refuted_or_open(claim, witness, _reduced(False)).step
    return Step(claim, True, _reduced(True))


def _read(text: Any, operator: Operator) -> Matrix:
    matrix = read_matrix(text, names=_declared(operator))
    if matrix.rows != len(operator.unknowns):
        raise Error(f"a formula has {matrix.rows} rows for {len(operator.unknowns)} unknowns, so {_NOT_A_PROOF}")
    return matrix


def _reduced(holds: bool) -> str:
    return f"it {'reduces' if holds else 'does not reduce'} to the zero polynomial"
