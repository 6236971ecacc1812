"""Follow an operation on a stack set to the end of each instance. A complete operation can hide failures."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from policy_gate.deploy.follow import Ending
from policy_gate.deploy.record import InstanceOutcome
from policy_gate.deploy.watch import GaveUpError, Watch
from policy_gate.rfs.stack_sets import InstanceState, Overrides, Place, StackSet

_COMPLETE = "OPERATION_COMPLETE"
_FAILURES = ("OPERATION_FAILED", "STOP_COMPLETE", "STOP_FAILED")
_OUTCOMES: dict[str, InstanceOutcome] = {
    _COMPLETE: "complete",
    "OPERATION_FAILED": "failed",
    "INOPERABLE": "failed",
    "CANCEL_COMPLETE": "cancelled",
}


@dataclass
class SetFollower:
    stack_set: StackSet
    operation_id: str
    checked: Mapping[Place, Overrides]
    watch: Watch
    status: str | None = None  # of the operation
    # As each was last seen under this operation. Any other status belongs to an earlier or a later one.
    states: dict[Place, InstanceState] = field(default_factory=dict)

    def follow(self) -> Ending:
        try:
            return self.watch.until(self._poll, self._awaited)
        except GaveUpError as error:
            return Ending("unknown", self.status, error.message)

    def outcome_of(self, place: Place) -> InstanceOutcome:
        return _OUTCOMES.get(self.states[place].status, "unknown") if place in self.states else "unknown"

    def _poll(self) -> Ending | None:
        operation = self.stack_set.operation(self.operation_id)  # first, so that the instances are no older
        if operation.status != self.status:
            self.status = operation.status
            self.watch.tell(operation.status)
        for place, state in self.stack_set.instances().items():
            if state.operation_id == self.operation_id and state != self.states.get(place):
                self.states[place] = state
                self.watch.tell(f"{place} {state.status}")
        has_ended = not operation.status.endswith("_IN_PROGRESS")
        outcomes = Counter(map(self.outcome_of, self.checked.keys() | self.states.keys()))
        if not has_ended or (outcomes["unknown"] and not self.watch.has_lagged(has_ended)):
            return None
        tally = ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items()))
        reason = f"The operation ended in {operation.status}, and its instances are {tally}"
        if operation.status in _FAILURES or outcomes["failed"] or outcomes["cancelled"]:
            return Ending("failed", self.status, ". ".join(filter(None, (reason, operation.message))))
        if operation.status != _COMPLETE or outcomes["unknown"]:
            return Ending("unknown", self.status, reason)
        if strays := [place for place in self.states if not self._is_as_checked(place)]:
            reason = f"The instance {strays[0]} was added or changed after the check, so it is unchecked"
            return Ending("unknown", self.status, reason)
        return Ending("complete", self.status, evidence=("instances",))

    def _is_as_checked(self, place: Place) -> bool:
        return place in self.checked and self.stack_set.overrides(place) == self.checked[place]

    def _awaited(self) -> str:
        ended = sum(self.outcome_of(place) != "unknown" for place in self.checked)
        status = self.status or "accepted"
        return f"The operation is {status}, and {ended} of {len(self.checked)} instances have ended"
