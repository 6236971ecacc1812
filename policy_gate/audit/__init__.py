"""Checks the stacks that RFS has deployed. It only reads."""
