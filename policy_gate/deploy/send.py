"""Create or update one stack, asking for the deployment once."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from policy_gate.deploy.decide import clear, connect
from policy_gate.deploy.deployment import Deployment
from policy_gate.deploy.follow import Before, Ending, Follower, newest_events
from policy_gate.deploy.order import DeployOrder
from policy_gate.errors import RfsError, UsageError
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.reading.templates import EvaluatedTarget
from policy_gate.gate.search.targets import Target
from policy_gate.model.result import Problem, Result
from policy_gate.preflight.templates import import_blocks
from policy_gate.rfs.account import NoAccountError
from policy_gate.rfs.connection import ROLLBACK_HINT
from policy_gate.rfs.errors import RfsNoAnswerError, RfsRefusedError
from policy_gate.rfs.stacks import Agency, Rfs, StackState, Started
from policy_gate.source import Span
from policy_gate.verdict.decide import with_errors


@dataclass
class StackDeployment(Deployment):
    order: DeployOrder
    _rfs: Rfs | None = field(default=None, init=False)  # None in a dry run without an account
    _imports: Sequence[Span] = field(default=(), init=False)  # the template's import blocks

    def check(self, pipeline: Pipeline, target: Target, evaluated: EvaluatedTarget) -> Result:
        result = pipeline.run([evaluated], partial=bool(pipeline.settings.stacks))
        if result.verdict != "pass":
            return result
        return self._cleared(pipeline, evaluated, result, needs_account=not self.journal.record.dry_run)

    def rehearse(self) -> None:
        self._announce()
        if self._rfs is not None:
            self._probe(self._rfs, self._find_stack(self._rfs))
            self.clearance.inspect()

    def send(self) -> Ending:
        rfs, order = self._rfs, self.order
        assert rfs is not None
        self._announce()
        stack = self._find_stack(rfs)
        content = self.clearance.stage(self.watch.tell)
        if stack is not None:
            self._configure(rfs, stack)
            if self.clearance.staged or order.agencies or order.auto_rollback is not None:
                stack = self._find_stack(rfs, stack.id)  # it may have changed
        before = Before(stack.status, newest_events(rfs, stack.id)) if stack else Before()
        self.watch.tell(
            f"{'Updating' if stack else 'Creating'} the stack {order.stack} in {self.clearance.region}"
        )
        try:
            with self.journal.sending("DeployStack" if stack else "CreateStack", deploys=True) as request_id:
                if stack is None:
                    started = rfs.create(request_id, content, order.agencies, order.auto_rollback)
                else:
                    started = rfs.deploy(request_id, content, stack.id)
        except RfsNoAnswerError as error:
            return Ending("unknown", None, f"{error.message}. The request was not repeated{_glance(rfs)}")
        self._accepted(started)
        return Follower(rfs, started, before, self.watch).follow()

    def _cleared(
        self, pipeline: Pipeline, target: EvaluatedTarget, result: Result, *, needs_account: bool
    ) -> Result:
        """Makes ready what would be sent. The result gains whatever stands in the way."""
        try:
            self._imports = import_blocks(target.snapshot, target.stack.sources)
            if self.order.auto_rollback:
                self._refuse_imports("--auto-rollback is given")
            self.clearance = clear(pipeline, target, result, self.journal)
            self.journal.note(agencies=dict(self.order.agencies))
            try:
                connection = connect(pipeline, target.region, target.stack.masker.mask, self.journal)
                self._rfs = Rfs(connection, self.order.stack)
            except NoAccountError as error:
                if needs_account:
                    raise
                message = f"{error.message}, so RFS was not asked"
                self.clearance.warnings.append(Problem(kind="usage", message=message, hint=error.hint))
        except Exception as error:
            return with_errors(result, [Problem.from_error(error, target.name)])
        return result

    def _probe(self, rfs: Rfs, stack: StackState | None) -> None:
        if stack is not None:
            newest_events(rfs, stack.id)
        if rfs.events_refusal:
            self.watch.tell(f"{rfs.events_refusal}, and without it no deployment exits 0")

    def _accepted(self, started: Started) -> None:
        self.journal.note(
            outcome="in_progress", stack_id=started.stack_id, deployment_id=started.deployment_id
        )
        with suppress(UsageError):  # the deployment must be followed anyway, and the last save will say so
            self.journal.save()
        self.watch.tell(f"Deployment {started.deployment_id or 'of the new stack'} has been accepted")

    def _find_stack(self, rfs: Rfs, seen_id: str | None = None) -> StackState | None:
        """Raises what RFS is documented to refuse of the stack as it stands."""
        order = self.order
        stack, wanted = rfs.state(), seen_id or order.stack_id
        if wanted is not None and (stack is None or stack.id != wanted):
            found = f"has the id {stack.id}" if stack else "does not exist"
            hint = "It may have been deleted, or belong to another project or region."
            raise RfsError(f"The stack {order.stack} should have the id {wanted}, but {found}", hint)
        if seen_id is None:
            self.journal.note(action="update" if stack else "create", stack_id=stack.id if stack else None)
        if stack is not None and stack.status.endswith("_IN_PROGRESS"):
            raise RfsError(
                f"The stack {order.stack} is busy: {stack.status}", "Deploy again when that has ended."
            )
        if stack is not None:
            self._require_possible_rollback(stack)
        return stack

    def _require_possible_rollback(self, stack: StackState) -> None:
        name, wanted = self.order.stack, self.order.auto_rollback
        if wanted and not stack.auto_rollback and stack.status.endswith("_FAILED"):
            message = f"RFS cannot turn on automatic rollback while the stack {name} is in {stack.status}"
            raise RfsError(message, ROLLBACK_HINT)
        if wanted is None and stack.auto_rollback:
            self._refuse_imports(f"the stack {name} has automatic rollback")

    def _refuse_imports(self, because: str) -> None:
        if self._imports:
            message = f"RFS refuses a template with an import block, because {because}"
            hint = (
                "Deploy with --no-auto-rollback. You can turn it on again once the import blocks are removed."
            )
            raise UsageError(message, hint, self._imports[0].file.path, self._imports[0].line)

    def _new_settings(self, stack: StackState) -> tuple[list[Agency], bool | None]:
        """RFS replaces the whole list of agencies, so other providers' are kept."""
        order = self.order
        agencies = {each.provider: each for each in (*stack.agencies, *order.agencies)}
        new_agencies = [] if set(order.agencies) <= set(stack.agencies) else list(agencies.values())
        return new_agencies, None if order.auto_rollback == stack.auto_rollback else order.auto_rollback

    def _configure(self, rfs: Rfs, stack: StackState) -> None:
        """A deployment takes neither setting."""
        agencies, rollback = self._new_settings(stack)
        if agencies or rollback is not None:
            self.watch.tell(f"Changing the settings of the stack {rfs.stack}")
            sent = {"agencies": dict(agencies) or None, "auto_rollback": rollback}
            try:
                self.journal.note(
                    settings_sent={name: each for name, each in sent.items() if each is not None}
                )
                with self.journal.sending("UpdateStack") as request_id:
                    rfs.configure(request_id, stack.id, agencies, rollback)
            except (UsageError, RfsRefusedError):
                self.journal.note(settings_sent={})
                raise


def _glance(rfs: Rfs) -> str:
    """Only a clue: RFS cannot be asked which request started a deployment."""
    try:
        stack = rfs.state()
    except RfsError:
        return ""
    return f", and the stack now shows {stack.status}" if stack else ", and the stack does not exist so far"
