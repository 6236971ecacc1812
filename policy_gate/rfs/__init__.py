"""Calls to Huawei Cloud RFS: one connection, and a file for the calls of each feature."""
