"""Shows a sister provider's resources to the built-in rules as the base provider's."""
