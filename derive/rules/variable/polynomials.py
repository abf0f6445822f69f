"""Polynomial solutions of an equation with variable coefficients."""

import sympy
from sympy import Expr
from sympy.polys.matrices import DomainMatrix

from derive.operator import Operator


def polynomial_solutions(operator: Operator, degree: int) -> list[Expr]:
    """Independent ones up to a total degree, lowest first. Functions in the coefficients count as independent."""
    variables = operator.variables
    monomials = sorted(
        sympy.itermonomials(variables, degree), key=sympy.polys.orderings.monomial_key("grlex", variables)
    )
    common = sympy.Mul(*dict.fromkeys(sympy.denom(sympy.together(term.coefficient)) for term in operator.terms))
    rows: dict[Expr, dict[int, Expr]] = {}
    for column, monomial in enumerate(monomials):
        for shape, constant in (
            sympy.expand(common * operator.apply([monomial])[0]).as_coefficients_dict(*variables).items()
        ):
            if constant != 0:
                rows.setdefault(shape, {})[column] = constant
    matrix = DomainMatrix.from_dict_sympy(len(rows) + 1, len(monomials), dict(enumerate(rows.values())))
    vectors = matrix.to_field().nullspace(divide_last=True).to_Matrix()
    return [sympy.numer(sympy.together(solution)) for solution in vectors * sympy.Matrix(monomials)]
