"""Registers a policy set as a private hook of RFS."""
