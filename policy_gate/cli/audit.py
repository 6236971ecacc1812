"""`policy-gate audit`"""

from typing import Any

import click

from policy_gate.cli import options
from policy_gate.cli.output import ReportOutput, deliver, output_options, starts_baseline
from policy_gate.config.environment import Environment
from policy_gate.errors import GateError


@click.command("audit")
@click.argument("stacks", nargs=-1, metavar="[STACK]...")
@options.source_options
@output_options
@options.verdict_options
@options.target_option
@options.jobs_option
@options.value_option
@options.fetch_option
@options.schema_option
@options.rfs_option
@options.storage_options
@options.common_options
def command(stacks: tuple[str, ...], format_name: str, outputs: list[ReportOutput], **given: Any) -> int:
    """Check the stacks that RFS has deployed, by their stored templates and variables.

    STACK is a stack's name in RFS (default: all in the region). Nothing is changed. Keys come from
    HW_ACCESS_KEY and HW_SECRET_KEY, and the project from HW_PROJECT_ID.
    """
    from policy_gate.audit.run import audit
    from policy_gate.cli.console import showing_progress
    from policy_gate.model.result import Problem
    from policy_gate.verdict.decide import conclude

    full = False
    try:
        settings = options.settings_from(given)
        full = settings.full
        if starts_baseline(settings.baseline, format_name, outputs):
            settings = settings.model_copy(update={"baseline": None})
        with showing_progress() as progress:
            result = audit(stacks, settings, Environment.of_process(), progress)
    except GateError as error:
        result = conclude(errors=[Problem.from_error(error)])
    return deliver(result, format_name, outputs, full)
