"""`solve`: from a problem's conditions to a trained model."""
