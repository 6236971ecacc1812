"""Finding, verifying, packing and publishing sets of policies."""
