"""Where an expression is smooth and real: its singular sets, sample points between them, and regions around those."""
