"""The peers of peers.py, one a file. Each solver takes a case and returns a function from points to values."""
