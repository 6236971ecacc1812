"""Functions that change a value's type or sensitivity, or what is assumed of it."""
