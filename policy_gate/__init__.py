"""A policy-as-code compliance gate for Terraform templates on Huawei Cloud."""

__version__ = "0.1.0"
