"""Compiling Rego policies, and evaluating them with OPA."""
