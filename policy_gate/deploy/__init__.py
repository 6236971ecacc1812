"""Hands a checked stack to Huawei Cloud RFS."""
