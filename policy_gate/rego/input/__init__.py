"""What OPA sees of a stack, and where that is unknown."""
