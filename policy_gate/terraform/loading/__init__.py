"""From files to modules and their declarations, in the order that they can be evaluated."""
