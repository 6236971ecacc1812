"""Which stacks a change affects, and what it does to their findings."""
