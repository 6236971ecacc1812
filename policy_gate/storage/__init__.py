"""Where files come from: the local disk, and OBS with its region check."""
