"""From a snapshot of templates, or a plan, to the entities of a stack."""
