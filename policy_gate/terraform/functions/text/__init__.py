"""Functions that cut, format and search strings."""
