"""Polynomial solutions of an equation with variable coefficients."""

import sympy
from sympy import Expr

from derive.operator import Operator
from derive.rules.constant.polynomials import null_space


def polynomial_solutions(operator: Operator, degree: int) -> list[Expr]:
    """Independent ones up to a total degree, lowest first. Functions in the coefficients count as independent."""
    variables = operator.variables
    monomials = sorted(
        sympy.itermonomials(variables, degree), key=sympy.polys.orderings.monomial_key("grlex", variables)
    )
    common = sympy.Mul(*dict.fromkeys(sympy.denom(sympy.together(c)) for c in operator.coefficients))
    rows: dict[Expr, dict[int, Expr]] = {}
    for column, monomial in enumerate(monomials):
        image = sympy.expand(common * operator.apply([monomial])[0])
        for shape, constant in image.as_coefficients_dict(*variables).items():
            if constant != 0:
                rows.setdefault(shape, {})[column] = constant
    vectors = null_space(rows.values(), len(monomials))
    return [sympy.numer(sympy.together(solution)) for solution in vectors * sympy.Matrix(monomials)]
