"""`policy-gate policy`"""

import click

from policy_gate.cli.groups import LazyGroup


@click.group(
    "policy",
    cls=LazyGroup,
    modules={name: f"policy.{name}" for name in ("list", "show", "new", "test", "pack", "push")},
)
def command() -> None:
    """Describe, write, test and publish policies."""
