"""From a value back to the lines that set it, worked out only when asked."""
