"""From a solution to a `Fit`: the standalone model, its audit by autograd, and the report."""
