"""Verdicts on a user's kernel or activation, and their records."""
