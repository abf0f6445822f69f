"""Checks on what users pass to the diagnostics."""

from collections.abc import Mapping
from typing import Any

from codegen.harness.problem import Problem, ProblemSource, read_problem
from derive.box import real_number
from derive.errors import Error

_RANGE = 1e100


def positive(name: str, value: Any) -> float:
    try:
        number = real_number(value)
    except Error as error:
        raise Error(f"{name} must be a positive number: {error}") from None
    if not 1 / _RANGE <= number <= _RANGE:
        raise Error(f"{name} must be a positive number, from {1 / _RANGE:g} to {_RANGE:g}, not {number:g}")
    return number


def known_problem(source: ProblemSource, params: Mapping[str, Any] | None) -> Problem:
    problem = read_problem(source, params=params)
    if names := problem.coefficients.names:
        raise Error(f"a diagnosis needs the whole equation; give {', '.join(names)} a value and drop `learn`")
    return problem
