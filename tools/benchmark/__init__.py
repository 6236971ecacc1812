"""policy-gate beside Trivy, Checkov and conftest. Run it with `make bench`."""
