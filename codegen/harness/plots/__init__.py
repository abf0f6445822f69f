"""Pictures, on Matplotlib's object API: no window opens and no global setting changes."""
