"""Loops around the search for neurons: the search for unknown coefficients."""
