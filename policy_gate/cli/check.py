"""`policy-gate check`"""

import re
from typing import TYPE_CHECKING, Any

import click

from policy_gate.cli import options
from policy_gate.cli.output import ReportOutput, deliver, output_options, starts_baseline
from policy_gate.errors import GateError

if TYPE_CHECKING:
    from policy_gate.gate.targets import VariableOption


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
    address of a file or zip. Each is one stack.
    """
    from policy_gate.cli.console import showing_progress
    from policy_gate.gate.pipeline import Pipeline
    from policy_gate.model.result import Problem
    from policy_gate.verdict.decide import conclude

    full = False
    try:
        settings = options.settings_from(given)
        full = settings.full
        if starts_baseline(settings.baseline, format_name, outputs):
            settings = settings.model_copy(update={"baseline": None})
        with showing_progress() as progress, Pipeline(settings, progress=progress) as pipeline:
            result = pipeline.check(
                templates, variables, recursive=recursive, environment=environment, shard=shard
            )
    except GateError as error:
        result = conclude(errors=[Problem.from_error(error)])
    return deliver(result, format_name, outputs, full)
