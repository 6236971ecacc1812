"""What the commands that change something in RFS share: their record, and their log."""

from contextlib import suppress
from typing import TYPE_CHECKING

import click

from policy_gate.cli.options import FILE, Command
from policy_gate.errors import UsageError

if TYPE_CHECKING:
    from policy_gate.deploy.record import Journal

INCOMPLETE = 2


def record_options(command: Command) -> Command:
    add_file = click.option("--record", type=FILE, metavar="FILE", help="Write the decision's record here.")
    add_folder = click.option(
        "--record-dir", type=FILE, metavar="DIR", help="Or in here.  [default: .policy-gate/records]"
    )
    return add_file(add_folder(command))


def close_record(journal: "Journal", status: int) -> int:
    from policy_gate.deploy.record import now

    journal.note(finished=now(), exit_status=status)
    try:
        journal.save()
    except UsageError as error:
        if all(problem.message != error.message for problem in journal.record.errors):
            complain(journal, error)
        return max(status, INCOMPLETE)
    say(f"The record is in {journal.path}")
    return status


def complain(journal: "Journal", error: Exception) -> None:
    from policy_gate.cli.console import show_problem
    from policy_gate.model.result import Problem

    problem = Problem.from_error(error)
    journal.note_problem(problem)
    with suppress(OSError):
        show_problem(problem)


def say(line: str) -> None:
    """A log that has closed must not end the watch on a deployment."""
    from policy_gate.reports.wording import visible

    with suppress(OSError):
        click.echo(f"policy-gate: {visible(line)}", err=True)
