"""Which of an equation's bases serves the user's interval."""
