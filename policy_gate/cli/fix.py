"""`policy-gate fix`"""

import io
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from policy_gate.cli import check, options
from policy_gate.cli.judging import settings_for
from policy_gate.cli.output import ReportOutput, deliver, is_printed, write_reports
from policy_gate.errors import GateError, UsageError

if TYPE_CHECKING:
    from policy_gate.gate.search.targets import VariableOption
    from policy_gate.model.result import Finding, Result


@click.command("fix", cls=options.VariableCommand, params=list(check.command.params))
@click.option("--diff", is_flag=True, help="Print a patch for `git apply`, and change no file.")
@click.option(
    "--unsafe",
    is_flag=True,
    default=None,
    help="Also fixes that may replace a resource or cut off users.",
)
def command(
    templates: tuple[str, ...],
    variables: tuple["VariableOption", ...],
    format_name: str,
    outputs: list[ReportOutput],
    recursive: bool,
    environment: str | None,
    shard: tuple[int, int] | None,
    diff: bool,
    **given: Any,
) -> int:
    """Fix findings at the line that set the value.

    Each fix is first tried in memory, on every stack and environment that reads the file. The report and
    the exit status are those of a check of the files afterwards. With --diff they stay as they were.
    """
    from policy_gate.cli.console import showing_progress
    from policy_gate.fixing.command import Fixer
    from policy_gate.gate.pipeline import Pipeline
    from policy_gate.model.result import Problem
    from policy_gate.verdict.decide import conclude

    is_chosen = click.get_current_context().get_parameter_source("format_name") is ParameterSource.COMMANDLINE
    if diff and (is_chosen or any(map(is_printed, outputs))):
        raise UsageError("With --diff, standard output holds the patch", "Use -o NAME=FILE for a report.")
    full, fixed, patch = False, list["Finding"](), ""
    try:
        if any(template in check.STANDARD_INPUT for template in templates):
            raise UsageError("A plan cannot be fixed", "Name the folder that it was made from.")
        settings = settings_for(given, format_name, outputs)
        full = settings.full
        with showing_progress() as progress, Pipeline(settings, progress=progress) as pipeline:
            fixer = Fixer(pipeline, templates, variables, recursive, environment, shard, progress)
            result, fixed, patch = fixer.diff() if diff else (fixer.fix(), [], "")
    except GateError as error:
        result = conclude(errors=[Problem.from_error(error)])
    if not diff:
        return deliver(result, format_name, outputs, full)
    result = write_reports(result, "text", outputs, full)
    _print_patch(patch, fixed, result, full)
    return result.exit_status


def _print_patch(patch: str, fixed: Sequence["Finding"], result: "Result", full: bool) -> None:
    from policy_gate.cli.console import show_problem, write_out
    from policy_gate.reports.coverage import last_line
    from policy_gate.reports.fixes import account
    from policy_gate.reports.wording import visible

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")  # the patch has each file's own line ends
    write_out(patch)
    for problem in result.errors:
        show_problem(problem)
    lines = account(fixed, result.findings, full=full, is_patch=True)
    for line in (*lines, f"{result.verdict.upper()} as the files are now: {last_line(result)}"):
        click.echo(visible(line), err=True)
