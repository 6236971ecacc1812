"""Functions that read and write CSV, JSON, YAML and tfvars."""
