"""Decisions, free of I/O: which rules run, what is excused, what blocks, and the verdict."""
