"""Changes of variable that make the coefficients rational."""
