"""The built-in functions of Terraform and OpenTofu, a module for each family."""

from policy_gate.terraform.functions.library import Functions

__all__ = ["Functions"]
