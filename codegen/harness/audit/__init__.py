"""Checks of a finished model, by autograd, at points that its formulas choose and that the solver never saw."""
