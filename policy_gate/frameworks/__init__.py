"""Standards as data files, and what a check shows about each of their controls."""
