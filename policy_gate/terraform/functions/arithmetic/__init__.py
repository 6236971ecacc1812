"""Functions that calculate with numbers, addresses and times."""
