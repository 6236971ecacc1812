"""Reads Terragrunt's units as Terragrunt would start Terraform for them. It runs nothing."""
