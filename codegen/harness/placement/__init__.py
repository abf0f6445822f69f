"""Proposers: ways to choose the inner weights of a derivation's families. They see shapes, priors and geometry."""
