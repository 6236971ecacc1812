"""The pipeline: from templates and policy sources to a `Result`."""
