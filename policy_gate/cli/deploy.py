"""`policy-gate deploy`"""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from policy_gate.cli import options
from policy_gate.cli.output import deliver, output_options
from policy_gate.cli.recording import INCOMPLETE, close_record, complain, record_options, say
from policy_gate.errors import GateError, RfsError, UsageError

if TYPE_CHECKING:
    from policy_gate.config.settings import Settings
    from policy_gate.deploy.deployment import Deployment
    from policy_gate.deploy.record import Journal
    from policy_gate.model.result import Result

DEPLOYMENT_FAILED = 3

_FOR_STACKS = ("stack_id", "agency", "auto_rollback", "allow_data_loss")
_FOR_SETS = ("failure_tolerance", "max_concurrent", "delegated_admin")
_NOT_SETTINGS = (
    *("template", "variables", "environment", "format_name", "outputs", "timeout"),
    *("stack", "stack_set", "stack_id", "agency", "auto_rollback"),
)


@click.command("deploy", cls=options.VariableCommand)
@click.argument("template", type=click.Path(readable=False))
@click.option("--stack", metavar="NAME", help="The RFS stack to create or update.")
@click.option("--stack-id", metavar="ID", help="Deploy only if the stack exists and has this id.")
@click.option(
    "--agency",
    multiple=True,
    metavar="[PROVIDER=]NAME",
    help="The IAM agency, by name or URN, that a provider acts as. Repeatable.",
)
@click.option("--auto-rollback/--no-auto-rollback", default=None, help="Whether RFS undoes a failure.")
@click.option(
    "--plan/--no-plan", default=None, help="Make an execution plan, check its changes, and apply it."
)
@click.option(
    "--allow-data-loss",
    multiple=True,
    metavar="ADDRESS",
    help="Let the plan delete or replace this database, disk, bucket or key. Repeatable.",
)
@click.option(
    "--stack-set", metavar="NAME", help="In place of --stack: check and deploy each of its instances."
)
@click.option(
    "--failure-tolerance", type=int, metavar="N", help="Instances that may fail in a region before RFS stops."
)
@click.option("--max-concurrent", type=int, metavar="N", help="Accounts deployed at once in a region.")
@click.option(
    "--delegated-admin", is_flag=True, default=None, help="Act as the organisation's delegated administrator."
)
@click.option("--dry-run", is_flag=True, help="Check and pack, but deploy nothing.")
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
def command(dry_run: bool, record: Path | None, **given: Any) -> int:
    """Check a template, and on a pass deploy those very bytes through RFS.

    TEMPLATE is a .tf or .tf.json file, a directory, a zip, or the OBS address of a file or zip. Keys come
    from HW_ACCESS_KEY and HW_SECRET_KEY, and the project from HW_PROJECT_ID.

    \b
    Exit status:
      0  this deployment was seen to succeed, or the dry run passed
      1  a finding blocks, and nothing was deployed
      2  nothing was deployed, or it is not known how the deployment ended
      3  the deployment failed, or was rolled back, in any instance
    """
    from policy_gate.deploy.closing import closing_lines
    from policy_gate.deploy.record import Journal, StackSetRecord

    _require_one_destination(given)
    if record and record.resolve() in (output.path.resolve() for output in given["outputs"]):
        raise click.BadParameter("the record and a report would go to one file", param_hint="--record")
    if given["stack_set"] is None:
        journal = Journal("plan" if given["plan"] else "stack", dry_run, record, stack=given["stack"])
    else:
        journal = Journal("stack_set", dry_run, record, stack_set=StackSetRecord(name=given["stack_set"]))
    journal.folder = given["record_dir"] or journal.folder
    run = _Run(journal, given)
    status = max(_attempt(journal, run.carry_out), _attempt(journal, run.tidy))
    for line in closing_lines(journal.record, status):
        say(line)
    if journal.record.outcome in ("requested", "in_progress"):
        journal.note(outcome="unknown")
    return close_record(journal, status)


def _require_one_destination(given: dict[str, Any]) -> None:
    if (given["stack"] is None) == (given["stack_set"] is None):
        raise click.UsageError("Give either '--stack' or '--stack-set'.")
    others, needed = (_FOR_SETS, "--stack-set") if given["stack_set"] is None else (_FOR_STACKS, "--stack")
    for name in others:
        if given[name] not in (None, ()):
            raise click.UsageError(f"--{name.replace('_', '-')} is only for {needed}.")


def _attempt(journal: "Journal", step: Callable[[], int]) -> int:
    try:
        return step()
    except KeyboardInterrupt:
        complain(journal, RfsError("Interrupted"))
    except Exception as error:
        complain(journal, error)
    return INCOMPLETE


class _Run:
    def __init__(self, journal: "Journal", given: dict[str, Any]) -> None:
        self._journal, self._given = journal, given
        self._deployment: Deployment | None = None

    def carry_out(self) -> int:
        """The report is delivered, and OPA stopped, before the deployment is asked for."""
        from policy_gate.model.result import Problem
        from policy_gate.verdict.decide import conclude

        settings = None
        try:
            chosen = {name: value for name, value in self._given.items() if name not in _NOT_SETTINGS}
            settings = options.settings_from({**chosen, "target": "rfs"})
            self._journal.folder = settings.record_dir or self._journal.folder
            result = self._check(settings)
        except GateError as error:
            result = conclude(errors=[Problem.from_error(error)])
        self._journal.note_result(result)
        self._report(result, settings)
        if result.verdict != "pass":
            return result.exit_status
        assert self._deployment is not None
        if self._journal.record.dry_run:
            self._deployment.rehearse()
            self._journal.note(outcome="dry_run")
            return 0
        return self._send(self._deployment)

    def tidy(self) -> int:
        if self._deployment is not None:
            self._deployment.tidy()
        return 0

    def _check(self, settings: "Settings") -> "Result":
        from policy_gate.cli.console import showing_progress
        from policy_gate.deploy.decide import choose_target
        from policy_gate.gate.pipeline import Pipeline

        deployment = self._deployment = self._choose(settings)
        which = (self._given[name] for name in ("template", "variables", "environment"))
        with ExitStack() as progress_shown:
            progress = progress_shown.enter_context(showing_progress())
            with Pipeline(settings, progress=progress) as pipeline:
                result = deployment.check(pipeline, *choose_target(pipeline, self._journal, *which))
                progress_shown.close()  # from here on, the deployment tells its own
                return deployment.review(pipeline, result)

    def _choose(self, settings: "Settings") -> "Deployment":
        from policy_gate.cli.console import show_problem
        from policy_gate.deploy.order import DeployOrder, parse_agencies
        from policy_gate.deploy.plans.send import PlannedDeployment
        from policy_gate.deploy.send import StackDeployment
        from policy_gate.deploy.sets.send import SetDeployment
        from policy_gate.deploy.watch import Watch

        given = self._given
        common = (self._journal, Watch(say, given["timeout"]), partial(show_problem, word="warning"))
        if given["stack_set"] is not None:
            if settings.plan:
                hint = "Give --no-plan to deploy it with no check of its changes."
                raise UsageError("A plan is asked for, but RFS makes none for a stack set", hint)
            return SetDeployment(*common, given["stack_set"], settings)
        agencies = parse_agencies(given["agency"])
        order = DeployOrder(given["stack"], given["stack_id"], agencies, given["auto_rollback"])
        if settings.plan:
            self._journal.note(kind="plan")
            return PlannedDeployment(*common, order)
        if given["allow_data_loss"]:
            raise UsageError("--allow-data-loss needs --plan", "Without a plan, no deletion is checked.")
        return StackDeployment(*common, order)

    def _report(self, result: "Result", settings: "Settings | None") -> None:
        from policy_gate.reports.coverage import Tally
        from policy_gate.reports.text import change_lines

        format_name = self._given["format_name"]
        if (
            deliver(result, format_name, self._given["outputs"], bool(settings and settings.full))
            != result.exit_status
        ):
            raise UsageError("A report could not be written")
        if format_name not in ("text", "markdown", "github"):  # whoever reads the log is told too
            tally = Tally(result.stacks)
            for line in filter(None, [tally.sentence(), *tally.details(), tally.caution()]):
                say(line)
        for line in change_lines(result) if format_name not in ("text", "markdown") else ():
            say(line)

    def _send(self, deployment: "Deployment") -> int:
        from policy_gate.deploy.closing import look_first

        journal, ending = self._journal, deployment.send()
        journal.note(outcome=ending.outcome, status=ending.status, evidence=list(ending.evidence))
        if ending.outcome == "complete":
            return 0
        if ending.outcome == "failed":
            how = "failed, and was rolled back" if ending.status == "ROLLBACK_COMPLETE" else "failed"
            complain(journal, RfsError(": ".join(filter(None, (f"The deployment {how}", ending.reason)))))
            return DEPLOYMENT_FAILED
        message = f"It is not known how the deployment ended, and it may still be running. {ending.reason}"
        complain(journal, RfsError(message, look_first(journal.record)))
        return INCOMPLETE
