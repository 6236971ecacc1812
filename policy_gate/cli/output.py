"""Where reports go."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import click

from policy_gate.cli.options import chosen_language, language_option
from policy_gate.errors import UsageError
from policy_gate.reports import FORMATS, check_format, render
from policy_gate.reports.language import speaking

if TYPE_CHECKING:
    from policy_gate.cli.options import Command
    from policy_gate.model.result import Problem, Result

AnyResult = TypeVar("AnyResult", bound="Result")
STEP_SUMMARY_BYTES = 1024 * 1024  # GitHub drops a larger one
_BASELINE_FORMATS = ("baseline", "json")


class ReportOutput(NamedTuple):
    format: str
    path: Path


def _outputs(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> list[ReportOutput]:
    outputs = []
    for value in values:
        name, _, path = value.partition("=")
        name = name.lower()
        if not path:
            raise click.BadParameter("expected NAME=FILE, such as json=report.json")
        try:
            check_format(name)
        except UsageError as error:
            raise click.BadParameter(f"{error.message}. {error.hint}") from None
        outputs.append(ReportOutput(name, Path(path)))
    if len({os.path.realpath(output.path) for output in outputs}) < len(outputs):
        raise click.BadParameter("two reports would go to one file")
    return outputs


def output_options(command: "Command") -> "Command":
    add_format: Callable[[Command], Command] = click.option(
        "-f",
        "--format",
        "format_name",
        type=click.Choice(FORMATS, case_sensitive=False),
        default="text",
        envvar="POLICY_GATE_FORMAT",
        help="What goes to standard output.  [default: text]",
    )
    add_outputs: Callable[[Command], Command] = click.option(
        "-o",
        "--output",
        "outputs",
        multiple=True,
        metavar="NAME=FILE",
        callback=_outputs,
        help="Also write this format to a file. Repeatable.",
    )
    add_full: Callable[[Command], Command] = click.option(
        "--full", is_flag=True, default=None, help="In the text report, show every finding in full."
    )
    return add_format(add_outputs(add_full(language_option(command))))


def deliver(result: "Result", format_name: str, outputs: Sequence[ReportOutput], full: bool = False) -> int:
    """Write every report, and return the exit status."""
    return print_reports(write_reports(result, format_name, outputs, full), format_name, outputs, full)


def write_reports(
    result: AnyResult, format_name: str, outputs: Sequence[ReportOutput], full: bool = False
) -> AnyResult:
    """All but standard output. A report that cannot be written is an error too."""
    from policy_gate.verdict.decide import with_errors

    files = [output for output in outputs if not is_printed(output)]
    files.sort(key=lambda output: (_is_stream(output.path), output.format != "baseline"))
    written = []
    for output in files:
        if problems := _write(result, output, full):
            result = with_errors(result, problems)
        else:
            written.append((output, len(result.errors)))
    if "github" in (format_name, *(output.format for output in outputs)):
        from policy_gate.reports import markdown

        with speaking(chosen_language()):
            result = with_errors(result, append_step_summary(lambda room: markdown.render(result, room)))
    for output, errors_then in written:  # or a report would say "pass" of a run that exits 2
        if errors_then < len(result.errors) and not _is_stream(output.path):
            _write(result, output, full, again=True)
    return result


def print_reports(
    result: "Result", format_name: str, outputs: Sequence[ReportOutput], full: bool = False
) -> int:
    from policy_gate.cli.console import show_problem, wants_colour, write_out
    from policy_gate.reports import text

    printed = [output.format for output in outputs if is_printed(output)]
    for name in (*printed, format_name):
        if name == "text":
            with speaking(chosen_language()):
                write_out(text.render(result, wants_colour(sys.stdout), full))
        else:
            write_out(render(result, name, lang=chosen_language()))
    if format_name != "text":
        for problem in result.errors:
            show_problem(problem)
    return result.exit_status


def starts_baseline(path: Path | None, format_name: str, outputs: Sequence[ReportOutput]) -> bool:
    """The baseline that the settings name is not there yet, and this run writes it."""
    if path is None:
        return False
    if is_printed(ReportOutput(format_name, path)):  # the shell has emptied it
        return format_name in _BASELINE_FORMATS
    files = (os.path.realpath(output.path) for output in outputs if output.format in _BASELINE_FORMATS)
    return not os.path.lexists(path) and os.path.realpath(path) in files


def is_printed(output: ReportOutput) -> bool:
    """Where standard output is redirected to a file, replacing that would lose the report that follows."""
    path = output.path
    try:
        return str(path) == "-" or os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except (OSError, ValueError):
        return False


def _is_stream(path: Path) -> bool:
    """A pipe or a device, which can be written only once."""
    try:
        return path.is_fifo() or path.is_char_device()
    except OSError:
        return False


def _write(result: "Result", output: ReportOutput, full: bool, again: bool = False) -> list["Problem"]:
    from policy_gate.disk import write_atomically
    from policy_gate.model.result import Problem

    try:
        if output.format == "baseline" and result.errors and not again and output.path.is_file():
            hint = "It would lose the findings of what was not checked. Delete it to write one anyway."
            return [Problem(kind="usage", message=f"The baseline {output.path} was left as it is", hint=hint)]
        if output.format == "baseline" and result.errors and not any(stack.sha256 for stack in result.stacks):
            return [
                Problem(
                    kind="usage", message=f"No baseline was written to {output.path}: nothing was checked"
                )
            ]
        report = render(result, output.format, full=full, lang=chosen_language())
        write_atomically(output.path, report.encode("utf-8", "backslashreplace"))
    except OSError as error:
        message = f"Cannot write the {output.format} report to {output.path}: {error.strerror}"
        return [Problem(kind="usage", message=message)]
    return []


def append_step_summary(markdown_within: Callable[[int], str]) -> list["Problem"]:
    """The function is given the number of bytes that are left."""
    from policy_gate.config.environment import Environment
    from policy_gate.model.result import Problem

    if path := Environment.of_process().get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(path).open("a", encoding="utf-8") as summary:
                summary.write(markdown_within(max(0, STEP_SUMMARY_BYTES - summary.tell())))
        except OSError as error:
            return [Problem(kind="usage", message=f"Cannot write the step summary: {error.strerror}")]
    return []
