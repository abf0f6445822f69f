"""Fitting measurements: the choice of families, scale, width and noise level, and unknown coefficients."""
