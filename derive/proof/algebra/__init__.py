"""Exact arithmetic and differentiation on expressions, as polynomials in generators that obey known relations."""
