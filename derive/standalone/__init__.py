"""Numerical code that derivations and generated files both run. As in `codegen.runtime`, it is copied into those."""
