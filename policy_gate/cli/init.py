"""`policy-gate init`"""

import os
from pathlib import Path

import click

from policy_gate.errors import UsageError


@click.command("init")
@click.argument(
    "folder", metavar="[DIR]", type=click.Path(exists=True, file_okay=False, path_type=Path), default="."
)
def command(folder: Path) -> None:
    """Write a policy-gate.toml that fits the repository.

    It finds the stacks under DIR (default: .), their environments, vendored and example folders, and
    the hosts of remote modules. It asks nothing, downloads nothing and overwrites nothing.
    """
    from policy_gate.cli.console import print_line, showing_progress
    from policy_gate.config.environment import Environment
    from policy_gate.config.load import CONFIG_NAME, find_config
    from policy_gate.onboarding import writing
    from policy_gate.onboarding.layout import Surveyor
    from policy_gate.reports.wording import visible

    path = folder / CONFIG_NAME
    if os.path.lexists(path):
        raise UsageError(f"{path} is there already", "Edit it, or move it away and run `init` again.")
    above = find_config(folder.resolve())
    with showing_progress() as progress:
        progress("Finding the stacks")
        layout = Surveyor(folder, Environment.of_process()).layout()
    content = writing.config_text(layout).encode("utf-8", "backslashreplace")
    try:
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}") from None
    hides = [f"For a run in that folder, it takes the place of {above}."] if above else []
    for line in (*writing.findings(layout), f"Wrote {path}.", *hides, "", "Next:"):
        print_line(visible(line))
    for line in writing.next_steps(layout, folder):
        print_line(visible(line))
