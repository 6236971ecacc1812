"""Execution plans: what a deployment would change is checked before it is applied."""
