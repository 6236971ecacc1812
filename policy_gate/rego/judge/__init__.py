"""Decides whether what a rule returned, or did not return, is certain in spite of the unknowns."""
