"""`policy-gate deploy`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from policy_gate.cli import options
from policy_gate.cli.output import ReportOutput, deliver, output_options
from policy_gate.cli.recording import INCOMPLETE, close_record, complain, record_options, say
from policy_gate.errors import GateError, RfsError, UsageError

if TYPE_CHECKING:
    from policy_gate.deploy.decide import Clearance
    from policy_gate.deploy.record import Journal, Record
    from policy_gate.gate.targets import VariableOption

DEPLOYMENT_FAILED = 3
_LOOK_FIRST = "Look at the stack's events in RFS before you deploy again."


@click.command("deploy", cls=options.VariableCommand)
@click.argument("template", type=click.Path(readable=False))
@click.option("--stack", required=True, metavar="NAME", help="The RFS stack to create or update.")
@click.option("--stack-id", metavar="ID", help="Deploy only if the stack exists and has this id.")
@click.option(
    "--agency",
    multiple=True,
    metavar="[PROVIDER=]NAME",
    help="The IAM agency, by name or URN, that a provider acts as. Repeatable.",
)
@click.option("--auto-rollback/--no-auto-rollback", default=None, help="Whether RFS undoes a failure.")
@click.option("--dry-run", is_flag=True, help="Check and pack, but change nothing in RFS or OBS.")
@click.option("--staging-bucket", metavar="BUCKET[/PREFIX]", help="For what does not fit in a request.")
@click.option("--rfs-endpoint", metavar="URL", help="In place of the region's RFS.")
@click.option(
    "--timeout",
    type=click.IntRange(min=1),
    default=6 * 3600,
    metavar="SECONDS",
    help="How long to follow the deployment.  [default: 6 hours]",
)
@record_options
@options.source_options
@options.variable_options
@output_options
@options.verdict_options
@click.option("--environment", metavar="NAME", help="Which environment of a configured stack.")
@options.template_options
@options.storage_options
@options.common_options
def command(
    stack: str, dry_run: bool, record: Path | None, record_dir: Path | None, timeout: int, **given: Any
) -> int:
    """Check a template, and on a pass deploy those very bytes through RFS.

    TEMPLATE is a .tf or .tf.json file, a directory, a zip, or the OBS address of a file or zip. Keys come
    from HW_ACCESS_KEY and HW_SECRET_KEY, and the project from HW_PROJECT_ID.

    \b
    Exit status:
      0  this deployment was seen to succeed, or the dry run passed
      1  a finding blocks, and nothing was sent
      2  nothing was deployed, or it is not known how the deployment ended
      3  the deployment failed, or was rolled back
    """
    from policy_gate.deploy.record import Journal

    if record and record.resolve() in (output.path.resolve() for output in given["outputs"]):
        raise click.BadParameter("the record and a report would go to one file", param_hint="--record")
    journal = Journal("stack", dry_run, record, stack=stack)
    journal.folder = record_dir or journal.folder
    status = INCOMPLETE
    try:
        status, clearance = _check(journal, stack, record_dir=record_dir, **given)
        if clearance is not None:
            status = _send(clearance, journal, timeout)
    except KeyboardInterrupt:
        status = _stop(journal, RfsError("Interrupted"))
    except Exception as error:
        status = _stop(journal, error)
    return close_record(journal, status)


def _check(
    journal: "Journal",
    stack: str,
    template: str,
    variables: tuple["VariableOption", ...],
    environment: str | None,
    stack_id: str | None,
    agency: tuple[str, ...],
    auto_rollback: bool | None,
    format_name: str,
    outputs: list[ReportOutput],
    **given: Any,
) -> tuple[int, "Clearance | None"]:
    """The report is delivered, and OPA stopped, before anything is sent."""
    from policy_gate.cli.console import showing_progress
    from policy_gate.deploy.decide import decide
    from policy_gate.deploy.order import DeployOrder, parse_agencies
    from policy_gate.gate.pipeline import Pipeline
    from policy_gate.model.result import Problem
    from policy_gate.reports.coverage import Tally
    from policy_gate.verdict.decide import conclude

    full = False
    try:
        settings = options.settings_from({**given, "target": "rfs"})
        full = settings.full
        journal.folder = settings.record_dir or journal.folder
        order = DeployOrder(stack, stack_id, parse_agencies(agency), auto_rollback)
        with showing_progress() as progress, Pipeline(settings, progress=progress) as pipeline:
            result, clearance = decide(pipeline, template, variables, environment, order, journal)
    except GateError as error:
        result, clearance = conclude(errors=[Problem.from_error(error)]), None
    journal.note_result(result)
    status = deliver(result, format_name, outputs, full)
    if status != result.exit_status:
        raise UsageError("A report could not be written")
    if format_name not in ("text", "markdown", "github"):  # whoever reads the log is told too
        tally = Tally(result.stacks)
        for line in filter(None, [tally.sentence(), *tally.details(), tally.caution()]):
            say(line)
    if clearance is None:
        say("Nothing was deployed.")
    return status, clearance


def _send(clearance: "Clearance", journal: "Journal", timeout: int) -> int:
    from policy_gate.cli.console import show_problem
    from policy_gate.deploy.send import deploy, rehearse

    for warning in clearance.warnings:
        show_problem(warning, "warning")
    journal.note(warnings=clearance.warnings)
    journal.save()
    if journal.record.dry_run:
        rehearse(clearance, journal, say)
        _describe_dry_run(journal.record)
        return 0
    ending = deploy(clearance, journal, timeout, say)
    journal.note(outcome=ending.outcome, status=ending.status, evidence=list(ending.evidence))
    if ending.outcome == "complete":
        say(f"The stack {journal.record.stack} is deployed.")
        return 0
    if ending.outcome == "failed":
        how = "failed, and was rolled back" if ending.status == "ROLLBACK_COMPLETE" else "failed"
        complain(journal, RfsError(": ".join(filter(None, (f"The deployment {how}", ending.reason)))))
        return DEPLOYMENT_FAILED
    message = f"It is not known how the deployment ended, and it may still be running. {ending.reason}"
    complain(journal, RfsError(message, _LOOK_FIRST))
    return INCOMPLETE


def _describe_dry_run(record: "Record") -> None:
    assert record.sent is not None
    say(f"Would {record.action or 'create or update'} the stack {record.stack} in {record.region}")
    say(f"Would send {record.sent.size:,} bytes as {record.sent.form}, with SHA-256 {record.sent.sha256}")
    for form in sorted(set(record.variables.values())):
        names = ", ".join(name for name, its in record.variables.items() if its == form)
        say(f"Would send in {form}: {names}")
    for address in record.staged.values():
        say(f"Would stage {address}")
    say("This was a dry run: nothing was changed.")


def _stop(journal: "Journal", error: Exception) -> int:
    """Say what an error or Ctrl-C leaves behind."""
    complain(journal, error)
    record = journal.record
    if record.outcome == "in_progress":
        named = f", as {record.deployment_id}" if record.deployment_id else ""
        say(f"The deployment goes on in RFS{named}: stopping here does not cancel it.")
    elif record.outcome == "requested":
        say(f"If RFS received the request, the deployment goes on. {_LOOK_FIRST}")
    elif record.request_id is None or record.outcome == "not_deployed":
        say("Nothing was deployed.")
        if record.settings_sent:
            say(
                f"A change of the stack's settings was sent, and is not "
                f"undone: {', '.join(record.settings_sent)}"
            )
    if record.outcome in ("requested", "in_progress"):
        journal.note(outcome="unknown")
    return INCOMPLETE
