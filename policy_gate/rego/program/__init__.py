"""Rules that are linked and printed, ready for OPA to load."""
