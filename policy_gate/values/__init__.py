"""Terraform's values: types, unknowns, marks, conversions and operators."""
