"""`policy-gate audit`"""

from typing import TYPE_CHECKING, Any

import click

from policy_gate.cli import options
from policy_gate.cli.judging import judge_and_report
from policy_gate.cli.output import ReportOutput, output_options
from policy_gate.config.environment import Environment

if TYPE_CHECKING:
    from policy_gate.config.settings import Settings
    from policy_gate.model.result import Result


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

    def judge(settings: "Settings") -> "Result":
        with showing_progress() as progress:
            return audit(stacks, settings, Environment.of_process(), progress)

    return judge_and_report(judge, given, format_name, outputs)
