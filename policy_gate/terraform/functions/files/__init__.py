"""Functions of paths, files and templates."""
