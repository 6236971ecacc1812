"""Running OPA, and asking it."""
