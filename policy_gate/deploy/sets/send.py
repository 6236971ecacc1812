"""Check what each instance of a stack set would become, and deploy the set only if all pass."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from policy_gate.config.settings import Settings
from policy_gate.deploy.decide import clear, connect
from policy_gate.deploy.deployment import Deployment
from policy_gate.deploy.follow import Ending
from policy_gate.deploy.record import InstanceRecord
from policy_gate.deploy.sets.follow import SetFollower
from policy_gate.deploy.sets.variants import Variant, variants_of
from policy_gate.errors import RfsError, UsageError
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.reading.templates import EvaluatedTarget
from policy_gate.gate.search.targets import Target
from policy_gate.model.result import Problem, Result
from policy_gate.rfs.errors import RfsNoAnswerError
from policy_gate.rfs.names import require_name
from policy_gate.rfs.stack_sets import InstanceState, Overrides, Place, SetState, StackSet
from policy_gate.verdict.decide import with_errors


@dataclass
class SetDeployment(Deployment):
    name: str
    settings: Settings
    _set: StackSet = field(init=False)
    _states: Mapping[Place, InstanceState] = field(init=False)  # at the time of the check
    _overrides: Mapping[Place, Overrides] = field(init=False)
    _variants: list[Variant] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        require_name(self.name, "stack set")
        tolerance, at_once = self.settings.failure_tolerance, self.settings.max_concurrent
        if at_once > tolerance + 1:
            message = f"RFS deploys {at_once} accounts at once only if it may let {at_once - 1} fail"
            raise UsageError(message, "Raise --failure-tolerance, or lower --max-concurrent.")

    def check(self, pipeline: Pipeline, target: Target, evaluated: EvaluatedTarget) -> Result:
        policies, partial = pipeline.policies_for([evaluated]), bool(self.settings.stacks)
        if evaluated.stack.errors:  # the set's own values must be valid, even if every instance has others
            return pipeline.run([evaluated], policies, partial=partial)

        def mask(text: str) -> str:
            for each in (evaluated, *(variant.target for variant in self._variants if variant.overrides)):
                text = each.stack.masker.mask(text)
            return text

        connection = connect(pipeline, evaluated.region, mask, self.journal)
        self._set = StackSet(connection, self.name, as_delegate=self.settings.delegated_admin)
        self._require_idle()
        self._states = self._set.instances()
        if not self._states:
            hint = "Add its instances in RFS first: without one, there is nothing to check or deploy."
            raise RfsError(f"The stack set {self.name} has no instances", hint)
        self._overrides = {place: self._set.overrides(place) for place in self._states}
        self._variants = variants_of(pipeline, target, evaluated, self._overrides)
        result = pipeline.run([variant.target for variant in self._variants], policies, partial=partial)
        self._note_checked(result)
        if result.verdict != "pass":
            return result
        try:
            variants = [(variant.target, variant.overrides) for variant in self._variants]
            self.clearance = clear(pipeline, evaluated, result, self.journal, variants)
        except Exception as error:
            return with_errors(result, [Problem.from_error(error)])
        return result

    def rehearse(self) -> None:
        self._announce()
        self.clearance.inspect()

    def send(self) -> Ending:
        self._announce()
        content = self.clearance.stage(self.watch.tell)
        state = self._require_idle()
        if _progress(self._set.instances()) != _progress(self._states):
            raise RfsError(
                f"The instances of {self.name} changed while they were being checked", "Deploy again."
            )
        self.watch.tell(f"Deploying the stack set {self.name} from {self.clearance.region}")
        try:
            with self.journal.sending("DeployStackSet", deploys=True) as request_id:
                self._note_instances({place: {"outcome": "unknown"} for place in self._states})
                operation_id = self._set.deploy(
                    request_id, content, self._states, state.units, self._preferences
                )
        except RfsNoAnswerError as error:
            return Ending("unknown", None, f"{error.message}. The request was not repeated{self._glance()}")
        except RfsError:
            self._note_instances({place: {"outcome": "not_deployed"} for place in self._states})
            raise
        self.journal.note(outcome="in_progress", deployment_id=operation_id)
        with suppress(UsageError):  # the operation must be followed anyway, and the last save will say so
            self.journal.save()
        self.watch.tell(f"Operation {operation_id} has been accepted")
        follower = SetFollower(self._set, operation_id, self._overrides, self.watch)
        try:
            return follower.follow()
        finally:
            self._note_instances(
                {
                    place: {
                        "outcome": follower.outcome_of(place),
                        "status": each.status,
                        "message": each.message,
                    }
                    for place, each in follower.states.items()
                }
            )

    @property
    def _preferences(self) -> dict[str, int]:
        tolerance, at_once = self.settings.failure_tolerance, self.settings.max_concurrent
        return {"failure_tolerance_count": tolerance, "max_concurrent_count": at_once} if tolerance else {}

    def _require_idle(self) -> SetState:
        state = self._set.state()
        if state is None:
            hint = "Create the set and its instances in RFS first, or check the region."
            raise RfsError(f"There is no stack set {self.name}", hint)
        self._note(id=self._set.id)
        if state.status != "IDLE":
            raise RfsError(f"The stack set {self.name} is {state.status}", "Deploy again when it is IDLE.")
        return state

    def _glance(self) -> str:
        """Only a clue: RFS cannot be asked which request started an operation."""
        with suppress(RfsError):
            if state := self._set.state():
                return f", and the stack set now shows {state.status}"
        return ""

    def _note_checked(self, result: Result) -> None:
        reports = {stack.name: stack for stack in result.stacks}
        self._note_instances(
            {
                place: {
                    "checked_as": each.name,
                    "verdict": each.verdict,
                    "variables_sha256": each.variables_sha256,
                }
                for variant in self._variants
                if (each := reports.get(variant.name))
                for place in variant.places
            }
        )

    def _note_instances(self, updates: Mapping[Place, Mapping[str, Any]]) -> None:
        assert self.journal.record.stack_set is not None
        known = {Place(each.region, each.account): each for each in self.journal.record.stack_set.instances}
        for place, fields in updates.items():
            known[place] = (known.get(place) or InstanceRecord(**place._asdict())).model_copy(update=fields)
        self._note(instances=[known[place] for place in sorted(known)])

    def _note(self, **fields: Any) -> None:
        assert self.journal.record.stack_set is not None
        self.journal.note(stack_set=self.journal.record.stack_set.model_copy(update=fields))


def _progress(states: Mapping[Place, InstanceState]) -> dict[Place, tuple[str, str | None]]:
    """Without the messages: once the overrides have been read, more of one may be masked."""
    return {place: (each.status, each.operation_id) for place, each in states.items()}
