"""The two ends of a change, read from a repository's objects."""
