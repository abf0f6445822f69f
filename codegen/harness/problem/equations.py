"""Equations as rows."""

from collections.abc import Sequence
from textwrap import shorten

import numpy as np
from sympy import Expr, Symbol

from codegen.harness.rows import Probe, Rows
from derive.errors import Error
from derive.numeric.values import evaluate
from derive.operator import Equation, Operator


def equation_rows(
    label: str,
    equation: Equation,
    variables: Sequence[Symbol],
    arguments: np.ndarray,
    weights: np.ndarray | float = 1.0,
) -> Rows:
    """`equation` at each row of `arguments`: the coordinates, then any further `variables`, such as a normal."""

    def finite(expression: Expr) -> np.ndarray:
        values = evaluate(expression, variables, arguments)
        if not np.isfinite(values).all():
            place = zip(variables[:dimension], arguments[~np.isfinite(values)][0], strict=False)
            where = ", ".join(f"{variable} = {value:.6g}" for variable, value in place)
            formula = shorten(str(expression), 80, placeholder=" ...")
            raise Error(f"in {label}, {formula} has no finite value at {where}; rewrite it or change the domain")
        return values

    dimension = len(equation.terms[0].orders)
    terms = {(term.unknown, term.orders): finite(term.coefficient) for term in equation.terms}
    return Rows(label, (Probe(arguments[:, :dimension], terms),), finite(equation.source), weights)


def operator_rows(operator: Operator, points: np.ndarray, weights: np.ndarray | float = 1.0) -> list[Rows]:
    labels = [f"equation {k + 1}" for k in range(len(operator.rows))] if len(operator.rows) > 1 else ["the equation"]
    pairs = zip(labels, operator.rows, strict=True)
    return [equation_rows(label, row, operator.variables, points, weights) for label, row in pairs]
