"""The HCL language, without Terraform: syntax trees, both parsers and the evaluator."""
