"""Scalar equations with constant coefficients: everything follows from the factors of the symbol."""
