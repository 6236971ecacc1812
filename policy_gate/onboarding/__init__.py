"""`policy-gate init`: a first configuration that fits a repository."""
