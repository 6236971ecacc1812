"""The command line: the only place that prints or exits."""

from policy_gate.cli.root import main

__all__ = ["main"]
