"""From declarations to instances and their values."""
