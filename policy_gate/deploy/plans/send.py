"""Deploy through an execution plan: make it, check its changes, and apply that very plan."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from policy_gate.deploy.follow import Before, Ending, Follower, newest_events
from policy_gate.deploy.plans.check import check_changes, may_plan
from policy_gate.deploy.record import PlanRecord
from policy_gate.deploy.send import StackDeployment
from policy_gate.deploy.watch import GaveUpError
from policy_gate.errors import GateError, RfsError
from policy_gate.gate.checking.policies import Policies
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.reading.templates import EvaluatedTarget
from policy_gate.gate.search.targets import Target
from policy_gate.model.changes import Change
from policy_gate.model.result import Problem, Result
from policy_gate.rfs.errors import RfsNoAnswerError, RfsRefusedError
from policy_gate.rfs.plans import Plan, PlanState
from policy_gate.rfs.stacks import Rfs, Started
from policy_gate.verdict.decide import with_errors

_BEING_MADE, _AVAILABLE, _APPLIED = "CREATION_IN_PROGRESS", "AVAILABLE", "APPLIED"


@dataclass
class PlannedDeployment(StackDeployment):
    _checked: tuple[EvaluatedTarget, Policies] | None = field(default=None, init=False)
    _plan: Plan | None = field(default=None, init=False)  # from when RFS may have it

    def check(self, pipeline: Pipeline, target: Target, evaluated: EvaluatedTarget) -> Result:
        policies = pipeline.policies_for([evaluated])  # once, so that both checks have the same
        result = pipeline.run([evaluated], policies, partial=bool(pipeline.settings.stacks))
        if may_plan(result, policies):
            result = self._cleared(pipeline, evaluated, result, needs_account=True)
            self._checked = None if result.errors else (evaluated, policies)
        return result

    def review(self, pipeline: Pipeline, result: Result) -> Result:
        if self._checked is None:
            return result
        self.journal.note_result(result)
        self.journal.note(outcome="not_deployed")
        try:
            self._announce()
            result = check_changes(pipeline, *self._checked, self._changes())
        except Exception as error:
            return with_errors(result, [Problem.from_error(error, self._checked[0].name)])
        if self._plan is not None and result.stacks:
            self._note(changes=result.stacks[0].changes)
        return result

    def rehearse(self) -> None:
        if self._plan is None:  # otherwise the plan was the rehearsal
            self.clearance.inspect()

    def send(self) -> Ending:
        rfs, plan = self._rfs, self._plan
        assert rfs is not None and plan is not None
        stack = self._find_stack(rfs, plan.stack_id)
        assert stack is not None
        before = Before(stack.status, newest_events(rfs, stack.id))
        self.watch.tell(f"Applying the plan to the stack {rfs.stack} in {self.clearance.region}")
        try:
            with self.journal.sending("ApplyExecutionPlan", deploys=True) as request_id:
                started = Started(stack.id, plan.apply(request_id))
        except RfsNoAnswerError as error:
            return Ending("unknown", None, f"{error.message}. The request was not repeated{self._clue(plan)}")
        self._accepted(started)
        return _PlanFollower(rfs, started, before, self.watch, plan_status=self._status).follow()

    def tidy(self) -> None:
        """A stack holds only so many plans, and someone could still apply one that was refused."""
        plan, outcome = self._plan, self.journal.record.outcome
        if plan is None:
            return
        if outcome in ("requested", "in_progress", "unknown"):
            self.watch.tell(
                f"The plan {plan.name} is kept, since its status may tell how the deployment ended"
            )
            return
        try:
            self._delete(plan)
        except GateError as error:
            hint = f"Delete the plan {plan.name} in RFS"
            if outcome not in ("complete", "failed"):
                raise RfsError(error.message, f"{hint}. Until then, someone could apply it.") from None
            warning = Problem(kind="rfs", message=error.message, hint=f"{hint}: a stack holds 100 at most.")
            self.journal.note(warnings=[*self.journal.record.warnings, warning])
            self.warn(warning)
        else:
            self._note(deleted=True)
            self.watch.tell(f"The plan {plan.name} is deleted")

    def _changes(self) -> Sequence[Change] | None:
        """None in a dry run on a stack that does not exist, since a plan needs one."""
        rfs, is_dry = self._rfs, self.journal.record.dry_run
        assert rfs is not None
        stack = self._find_stack(rfs)
        if is_dry:
            self._probe(rfs, stack)
            if stack is None:
                self.watch.tell(f"The stack {rfs.stack} does not exist, so no plan is made: all of it is new")
                return None
            if self._new_settings(stack) != ([], None):
                self.watch.tell(
                    "A dry run changes no setting, so the plan is made with those that the stack has"
                )
        content = self.clearance.stage(self.watch.tell)
        if stack is None:
            stack_id = self._create_empty(rfs)
        else:
            stack_id = stack.id
            if not is_dry:
                self._configure(rfs, stack)
        plan = self._make(Plan(rfs.connection, rfs.stack, stack_id, self._name), content)
        return plan.changes(self._available(plan))

    @property
    def _name(self) -> str:
        return f"policy-gate-{self.journal.record.id}"

    def _create_empty(self, rfs: Rfs) -> str:
        self.watch.tell(f"Creating the stack {rfs.stack}, with nothing in it, since a plan needs one")
        with self.journal.sending("CreateStack") as request_id:
            stack_id = rfs.create(request_id, {}, self.order.agencies, self.order.auto_rollback).stack_id
        self.journal.note(stack_id=stack_id)
        return stack_id

    def _make(self, plan: Plan, content: dict[str, Any]) -> Plan:
        self.watch.tell(f"Making the plan {plan.name}")
        self.journal.note(plan=PlanRecord(name=plan.name))
        try:
            with self.journal.sending("CreateExecutionPlan") as request_id:
                self._plan = plan
                plan.create(request_id, content)
        except RfsNoAnswerError as error:
            if plan.state() is None:  # no other request can have given a plan this name
                message = f"{error.message}. The request was not repeated, and there is no such plan so far"
                raise RfsError(message, f"If the plan {plan.name} appears, delete it.") from None
        except RfsRefusedError:
            self._plan = None
            raise
        self._note(id=plan.id)
        return plan

    def _available(self, plan: Plan) -> PlanState:
        def finished() -> PlanState | None:
            state = self._state()
            return None if state.status == _BEING_MADE else state

        try:
            state = self.watch.until(finished, lambda: "RFS is still making the plan")
        except GaveUpError as error:
            raise RfsError(f"The plan was not checked. {error.message}", error.hint) from None
        if state.status == "CREATION_FAILED":
            raise RfsError(f"RFS could not make the plan: {state.message or 'it gives no reason'}")
        if state.status != _AVAILABLE:
            raise RfsError(f"The plan cannot be checked, since it is {state.status} and not {_AVAILABLE}")
        return state

    def _state(self) -> PlanState:
        assert self._plan is not None
        state = self._plan.state()
        if state is None:
            raise RfsRefusedError(f"The plan {self._plan.name} no longer exists", status=404)
        self._note(status=state.status)
        return state

    def _status(self) -> str:
        return self._state().status

    def _clue(self, plan: Plan) -> str:
        """Without the deployment's id, its events cannot be told from another's."""
        with suppress(RfsError):
            status = self._status()
            taken = "RFS has not taken it so far" if status == _AVAILABLE else "RFS has taken it"
            return f". The plan {plan.name} is {status}, so {taken}"
        return ""

    def _delete(self, plan: Plan) -> None:
        if plan.id is None and plan.state() is None:
            raise RfsError("It is not known whether RFS will make the plan")
        try:
            with self.journal.sending("DeleteExecutionPlan") as request_id:
                plan.delete(request_id)
        except RfsError:
            if plan.state() is not None:
                raise

    def _note(self, **fields: Any) -> None:
        assert self.journal.record.plan is not None
        self.journal.note(plan=self.journal.record.plan.model_copy(update=fields))


@dataclass
class _PlanFollower(Follower):
    """A success also needs the plan to be APPLIED. That alone is none: a plan that failed is APPLIED too."""

    plan_status: Callable[[], str] = field(kw_only=True)
    _last: str = ""

    def _poll(self) -> Ending | None:
        self._last = self.plan_status()  # first, so that the stack's status is no older
        ending, is_applied = super()._poll(), self._last == _APPLIED
        if ending is not None and (is_applied or ending.outcome != "complete"):
            return ending
        if self.watch.has_lagged(is_applied and not (self.status or "").endswith("_IN_PROGRESS")):
            return self._unknown("The plan has been applied, but nothing shows whether that succeeded")
        return None

    def _awaited(self) -> str:
        return f"{super()._awaited()}, and the plan is {self._last}" if self._last else super()._awaited()
