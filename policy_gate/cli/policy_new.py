"""`policy-gate policy new`"""

import shlex
from pathlib import Path

import click


@click.command("new")
@click.argument("rule_id", metavar="ID")
@click.option("--dir", "folder", type=click.Path(path_type=Path), default="policies", show_default=True)
def command(rule_id: str, folder: Path) -> None:
    """Write a working rule and its test, to be edited."""
    from policy_gate.authoring.scaffold import scaffold

    for path in scaffold(rule_id, folder):
        click.echo(f"Wrote {path}")
    click.echo(f"Edit both, then run: policy-gate policy test {shlex.quote(str(folder))}")
