"""Proofs as JSON. Checking one again trusts nothing in it: the formulas are read from their text and proved afresh."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import sympy
from sympy import Matrix

from derive.deadline import OutOfTime, time_limit
from derive.display.records import operator_record
from derive.errors import Error
from derive.family import Root
from derive.operator import Operator, symbol
from derive.precision import own_precision
from derive.proof.steps import Step
from derive.proof.verification.verdict import (
    Status,
    Verdict,
    Witness,
    condition_text,
    refuted_or_open,
    status_of,
    steps_text,
)
from derive.proof.verification.verify import TIME_LIMIT, verify
from derive.proof.zero import annihilates, is_zero
from derive.syntax import parse_printed, read_expression, read_matrix
from derive.syntax.printing import expression_text

_IMPLICIT = re.compile(r"\b(Integral|RootSum|CRootOf|root_of|re|im|conjugate)\(")
_NOT_A_PROOF = "this is not a saved proof; save one with `nullbasis verify ... --json` or `nullbasis derive ... --json`"


@dataclass(frozen=True)
class Recheck:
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
    if "families" not in saved:
        return Recheck(operator, tuple(_of_verdict(saved, operator, seconds)))
    steps: list[Step] = []
    try:
        with time_limit(seconds):
            for step in _of_derivation(saved, operator):
                steps.append(step)
    except OutOfTime as late:
        steps.append(Step("the rest of the proof", None, str(late)))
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
        altered = [key for key in ("status", "region", "mercer") if saved.get(key) != found[key]]
        reason = f"its {' and '.join(altered)} came out differently" if altered else verdict.reason
        yield Step("the file states what was proved", None if altered else True, reason)


def _of_derivation(saved: Mapping[str, Any], operator: Operator) -> Iterator[Step]:
    if not (families := _field(saved, "families", list)):
        raise Error(f"it has no families, so {_NOT_A_PROOF}")
    for family in families:
        yield _of_family(family, operator)
    if basis := _plain(saved.get("basis") or []):
        yield _obeys("O φ = 0 for the basis", operator, basis)
    if kernel := _plain([saved["kernel"]] if saved.get("kernel") else []):
        yield _obeys("O_x k = 0", operator, kernel)
    if particular := saved.get("particular"):
        sides = zip(operator.apply(list(_read(particular, operator))), operator.sources, strict=True)
        holds = all(is_zero(left - right) for left, right in sides)
        yield Step("O u = f for the particular solution", holds or None, _reduced(holds))


def _plain(formulas: Any) -> list[Any]:
    """Those that are written out. The others are sums, integrals or real parts of neurons, and obey O as those do."""
    if not isinstance(formulas, list):
        raise Error(f"formulas should stand in a list, so {_NOT_A_PROOF}")
    return [formula for formula in formulas if not _IMPLICIT.search(str(formula))]


def _of_family(family: Any, operator: Operator) -> Step:
    claim = f"O φ = 0 for the {_field(family, 'name', str)}"
    if family.get("kind") == "computed":
        return Step(claim, None, "a computed basis has a measured residual, and no proof")
    neurons = _field(family, "neurons", list)
    if family.get("root"):
        return _obeys(claim, operator, neurons, _field(family, "root", dict))
    return _obeys(claim, operator, neurons + _plain(family.get("activations")))


def _obeys(claim: str, operator: Operator, texts: list[Any], roots: Mapping[str, Any] | None = None) -> Step:
    """Every name reads as real, so each root is put back as a complex symbol."""
    unknown = {symbol(name): sympy.Dummy(name) for name in roots or {}}
    polynomials = (read_expression(text, names=operator.coords).xreplace(unknown) for text in (roots or {}).values())
    modulo = list(map(Root, unknown.values(), polynomials, strict=True))
    if not texts or not all(root.polynomial.is_polynomial(root.symbol) for root in modulo):
        raise Error(f"a family has no neurons, or a root no polynomial, so {_NOT_A_PROOF}")
    for matrix in (_read(text, operator).xreplace(unknown) for text in texts):
        if not all(annihilates(operator, column, modulo=modulo) for column in matrix.T.tolist()):
            witness = None if modulo else verify(operator, activation=_as_one_point(matrix)).witness
            return refuted_or_open(claim, witness, _reduced(False)).step
    return Step(claim, True, _reduced(True))


def _as_one_point(matrix: Matrix) -> Matrix:
    """The sum of the columns, with a kernel's second point as weights."""
    renamed = matrix.xreplace({s: symbol(s.name.replace("'", "_second")) for s in matrix.free_symbols})
    return renamed * sympy.ones(matrix.cols, 1)


def _read(text: Any, operator: Operator) -> Matrix:
    matrix = read_matrix(text, names=[*operator.coords, *map(str, operator.parameters)])
    if matrix.rows != len(operator.unknowns):
        raise Error(f"a formula has {matrix.rows} rows for {len(operator.unknowns)} unknowns, so {_NOT_A_PROOF}")
    return matrix


def _reduced(holds: bool) -> str:
    return f"it {'reduces' if holds else 'does not reduce'} to the zero polynomial"
