"""From an evaluated stack and the policies to findings, as reports show them."""
