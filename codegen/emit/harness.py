"""The source of a script that trains a generated network and checks it."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sympy import Rational

from codegen.emit.bundle import standalone
from codegen.emit.elementary import Code
from codegen.emit.fresh import on_domain
from codegen.emit.kernels import kernel_class
from codegen.emit.methods import Methods, parameter_names
from codegen.emit.text import docstring, indent, listing, string
from derive import Derivation, Error, Operator
from derive.kernel_reading import has_formula, read_kernel
from derive.kernels.parts import KernelParts
from derive.proof.validity import is_met

_DEFAULT_INTERVAL = (0.25, 0.75)
"""Clear of 0 and 1, where variable coefficients are most often singular."""
_SAMPLE_RANGES = [(50, 150)] * 100 + [(-1000, 1000)] * 300
"""For each attempt at values of the parameters, in hundredths."""

_TESTS = """
def test_the_network_obeys_the_equation_before_and_after_training() -> None:
    for measurement in HARNESS.training():
        assert measurement.passed, measurement


def test_random_networks_have_the_kernel_as_their_covariance() -> None:
    (measurement,) = HARNESS.covariance()
    assert measurement.passed, measurement
"""
_MAIN = """

if __name__ == "__main__":
    raise SystemExit(HARNESS.main())
"""


def harness_source(
    derivation: Derivation,
    network_path: str,
    *,
    domain: Mapping[str, Any] | None = None,
    families: Sequence[str] | None = None,
    seed: int = 0,
) -> str:
    """For the network that `codegen.source` wrote to `network_path`, which counts from the script's folder."""
    derivation = on_domain(derivation, domain)
    operator, box = derivation.operator, derivation.box
    chosen = replace(derivation, families=tuple(replace(f, primary=True) for f in derivation.select(families)))
    names = parameter_names(operator)
    values, spans = _sample_values(chosen), box or [_DEFAULT_INTERVAL] * len(operator.coords)
    has_kernel = has_formula(chosen) and _starts_in_region(chosen, spans, values)
    kernel = [kernel_class(KernelParts.of(*read_kernel(chosen, None)), names)] if has_kernel else []
    settings = [
        f"path=beside(__file__, {string(network_path)}),",
        "equations=Law().equations,",
        f"kernel={'Kernel' if kernel else None},",
        *listing("given=", [f"{string(name)}: {values[symbol]}" for symbol, name in names.items()], "{}"),
        *listing("domain=", list(map(str, spans))),
        f"invariant={list(operator.invariant)},",
        f"seed={seed},",
    ]
    settings = [line + "," * line.endswith(("}", "]")) for line in settings]
    tests = _TESTS if kernel else _TESTS.split("\n\n\n")[0] + "\n"
    instance = "\n".join(["HARNESS = Harness(", *indent(settings), ")"])
    purpose = "It checks the residual by autograd and the covariance by Monte Carlo, and exits with 1 if a check fails."
    usage = (
        "Run it with --help for its options, or give it to pytest. Written by nullbasis; the equation is at the end."
    )
    header = "\n".join(docstring(f"Trains and checks a network for {operator}", purpose, usage))
    return standalone(header, "\n\n\n".join([_law_class(operator), *kernel, instance]) + "\n\n" + tests + _MAIN)


def _law_class(operator: Operator) -> str:
    def returning(codes: list[Code]) -> list[str]:
        texts, lines = (code.text for code in codes), []
        for k, row in enumerate(operator.rows, 1):
            lines += listing(f"terms_{k} = ", [f"({t.unknown}, {t.orders}, {next(texts)})" for t in row.terms])
        return lines + listing("return ", [f"(terms_{k}, {text})" for k, text in enumerate(texts, 1)])

    formulas = [*operator.coefficients, *operator.sources]
    method = Methods(parameter_names(operator)).write(
        "equations", {"coords": operator.variables}, "Sequence[tuple[Terms, Value]]", formulas, returning
    )
    return "\n".join(["class Law:", *indent([*docstring(str(operator)), *method])])


def _starts_in_region(
    derivation: Derivation, spans: Sequence[tuple[float, float]], values: Mapping[Any, float]
) -> bool:
    """Whether the kernel is a covariance at the point from which the harness compares it."""
    axes = zip(derivation.operator.variables, derivation.operator.invariant, spans, strict=True)
    point = {x: 0 if is_free else sum(span) / 2 for x, is_free, span in axes}
    return all(bound.lhs.subs({**point, **values}).is_positive for bound in derivation.kernel_region)


def _sample_values(derivation: Derivation) -> dict[Any, float]:
    """Values near 1 for the open parameters, and further from it only if the derivation's conditions demand."""
    generator, parameters = random.Random(0), derivation.operator.parameters
    provisos = dict.fromkeys(proviso for family in derivation.primary for proviso in family.provisos)
    for low, high in _SAMPLE_RANGES:
        values = {symbol: Rational(generator.randint(low, high), 100) for symbol in parameters}
        holds = all(condition.xreplace(values) == True for condition in derivation.conditions)  # noqa: E712
        if holds and all(is_met(proviso, values) for proviso in provisos):
            return {symbol: float(value) for symbol, value in values.items()}
    raise Error(f"the harness needs values for {', '.join(map(str, parameters))}; give them with --set or params")
