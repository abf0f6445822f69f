"""Fits and solves whose true fields NumPy evaluates, for comparing one version of the engine with another."""
