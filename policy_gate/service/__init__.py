"""The gate as an HTTP service."""
