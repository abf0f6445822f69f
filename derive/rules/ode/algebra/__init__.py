"""Rational functions, equations with rational coefficients, their singular points, and integrals."""
