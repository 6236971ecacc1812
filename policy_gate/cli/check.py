"""`policy-gate check`"""

import io
import re
import sys
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from policy_gate.cli import options
from policy_gate.cli.judging import judge_and_report
from policy_gate.cli.output import ReportOutput, output_options

if TYPE_CHECKING:
    from policy_gate.config.settings import Settings
    from policy_gate.gate.search.targets import VariableOption
    from policy_gate.model.result import Result

STANDARD_INPUT = ("-", "/dev/stdin")


def _standard_input() -> BinaryIO:
    return sys.stdin.buffer if sys.stdin else io.BytesIO()  # None if it was closed


def _shard(ctx: click.Context, param: click.Parameter, value: str | None) -> tuple[int, int] | None:
    if value is None:
        return None
    parts = re.fullmatch(r"(\d{1,9})/(\d{1,9})", value)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise click.BadParameter("expected I/N with I from 1 to N, such as 2/4")
    return int(parts[1]), int(parts[2])


@click.command("check", cls=options.VariableCommand)
@click.argument("templates", nargs=-1, metavar="[TEMPLATE]...", type=click.Path(readable=False))
@options.source_options
@options.variable_options
@output_options
@options.verdict_options
@options.target_option
@click.option("-r", "--recursive", is_flag=True, help="Check every root module under the directories.")
@options.search_options
@click.option("--environment", metavar="NAME", help="Only this environment of the configured stacks.")
@click.option("--shard", metavar="I/N", callback=_shard, help="Only this share of the stacks.")
@options.template_options
@options.update_option
@options.storage_options
@options.common_options
def command(
    templates: tuple[str, ...],
    variables: tuple["VariableOption", ...],
    format_name: str,
    outputs: list[ReportOutput],
    recursive: bool,
    environment: str | None,
    shard: tuple[int, int] | None,
    **given: Any,
) -> int:
    """Check templates against policies.

    TEMPLATE (default: .) is a .tf or .tf.json file, a directory, a zip, a plan's JSON, or the OBS
    address of a file or zip. Each is one stack. "-" is a plan's JSON on standard input.
    """
    from policy_gate.cli.console import showing_progress
    from policy_gate.gate.pipeline import Pipeline
    from policy_gate.inputs.load import snapshot_of_stream

    def judge(settings: "Settings") -> "Result":
        named = [template for template in templates if template not in STANDARD_INPUT]
        piped = snapshot_of_stream(_standard_input(), settings.limits) if named != list(templates) else None
        with showing_progress() as progress, Pipeline(settings, progress=progress) as pipeline:
            return pipeline.check(
                named,
                variables,
                recursive=recursive,
                environment=environment,
                shard=shard,
                piped=piped,
                reuse=True,
            )

    return judge_and_report(judge, given, format_name, outputs)
