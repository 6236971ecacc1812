"""`policy-gate policy new`"""

import shlex
from pathlib import Path

import click

from policy_gate.cli.console import print_line


@click.command("new")
@click.argument("rule_id", metavar="ID")
@click.option("--dir", "folder", type=click.Path(path_type=Path), default="policies", show_default=True)
def command(rule_id: str, folder: Path) -> None:
    """Write a working rule and its test, to be edited."""
    from policy_gate.authoring.scaffold import scaffold

    for path in scaffold(rule_id, folder):
        print_line(f"Wrote {path}")
    print_line(f"Edit both, then run: policy-gate policy test {shlex.quote(str(folder))}")
