"""For policy authors: scaffolding, and tests written as templates."""
