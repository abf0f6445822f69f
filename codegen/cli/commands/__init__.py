"""One file for each command. Each imports its heavy modules when it runs, so that the others start quickly."""
