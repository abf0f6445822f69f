"""Formulas in floating point: their values, and where they change quickly."""
