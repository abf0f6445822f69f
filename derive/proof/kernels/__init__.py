"""The proof that a derivation's kernel is the covariance of its neurons."""
