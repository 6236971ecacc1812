"""From what the user named to the stacks that must be checked, and what was passed over."""
