"""Functions of lists, maps and sets."""
