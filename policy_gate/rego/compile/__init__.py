"""From policy sets to a program."""
