"""The calls on one execution plan of one stack."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from policy_gate.errors import RfsError
from policy_gate.model.changes import Change, Difference, Verb
from policy_gate.rfs.connection import Connection, strange_answer

_ACTIONS: dict[str, tuple[Verb, ...]] = {
    "ADD": ("create",),
    "UPDATE": ("update",),
    "DELETE": ("delete",),
    "ADD_THEN_DELETE": ("create", "delete"),
    "DELETE_THEN_ADD": ("delete", "create"),
    "NO_OPERATION": ("no-op",),
}
_TOTALS = {"resource_add": "create", "resource_update": "update", "resource_delete": "delete"}
_NOT_KNOWN_YET = "(will be generated after apply)"
_NOT_UNDERSTOOD = "It cannot be checked, so it is not applied. A later policy-gate may know it."


class PlanState(NamedTuple):
    id: str
    status: str
    message: str
    totals: Mapping[str, int] | None  # by verb, if RFS gives a summary


class Plan:
    """Once its id is known, each call names it, so that no namesake can take its place."""

    def __init__(self, connection: Connection, stack: str, stack_id: str, name: str) -> None:
        self._connection, self._stack, self.stack_id = connection, stack, stack_id
        self.name = name
        self.id: str | None = None

    def create(self, request_id: str, content: Mapping[str, Any]) -> None:
        body = self._connection.models.CreateExecutionPlanRequestBody(
            stack_id=self.stack_id, execution_plan_name=self.name, **content
        )
        doing = self._doing("make")
        answer = self._connection.call(
            doing, "CreateExecutionPlan", request_id, stack_name=self._stack, body=body
        )
        if not answer.execution_plan_id:
            raise strange_answer(doing, "its answer has no id")
        self.id = answer.execution_plan_id

    def state(self) -> PlanState | None:
        """None if there is no such plan."""
        doing = self._doing("look up")
        answer = self._connection.find(doing, "GetExecutionPlanMetadata", **self._which)
        if answer is None:
            return None
        if not (answer.execution_plan_id and answer.status) or self.id not in (
            None,
            answer.execution_plan_id,
        ):
            raise strange_answer(doing)
        self.id, summary, clean = answer.execution_plan_id, answer.summary, self._connection.clean
        totals = summary and {verb: getattr(summary, name) or 0 for name, verb in _TOTALS.items()}
        return PlanState(answer.execution_plan_id, clean(answer.status), clean(answer.status_message), totals)

    def changes(self, available: PlanState) -> list[Change]:
        """A plan that is unfinished or failed has no items, so having none must be borne out."""
        doing = self._doing("read")
        answer = self._connection.call(doing, "GetExecutionPlan", **self._which)
        items = answer.execution_plan_items
        if items is None and not (available.totals and answer.raw_content.lstrip().startswith(b"{")):
            raise strange_answer(doing, "its answer has no list of changes")
        changes = list(filter(None, map(self._change, items or ())))
        # The documents do not say how a summary counts drift or a replacement, so it is only a lower bound.
        listed = Counter[str](verb for change in changes for verb in change.actions)
        listed["update"] += sum(change.action == "replace" for change in changes)
        for verb, total in (available.totals or {}).items():
            if total > listed[verb]:
                cause = f"its summary has {total} to {verb}, but it lists only {listed[verb]}"
                raise strange_answer(doing, cause)
        return changes

    def apply(self, request_id: str) -> str:
        """The deployment's id."""
        body = self._connection.models.ApplyExecutionPlanRequestBody(
            execution_plan_id=self.id, stack_id=self.stack_id
        )
        doing, names = self._doing("apply"), {"stack_name": self._stack, "execution_plan_name": self.name}
        answer = self._connection.call(doing, "ApplyExecutionPlan", request_id, body=body, **names)
        if not answer.deployment_id:
            raise strange_answer(doing, "its answer has no id")
        return str(answer.deployment_id)

    def delete(self, request_id: str) -> None:
        self._connection.call(self._doing("delete"), "DeleteExecutionPlan", request_id, **self._which)

    @property
    def _which(self) -> dict[str, str | None]:
        return {
            "stack_name": self._stack,
            "stack_id": self.stack_id,
            "execution_plan_name": self.name,
            "execution_plan_id": self.id,
        }

    def _change(self, item: Any) -> Change | None:
        """None for a data source, which changes nothing."""
        if not (item.resource_type and item.resource_name):
            raise strange_answer(self._doing("read"), "one of its items names no resource")
        action, clean = (item.action or "").strip(), self._connection.clean
        subject = clean(f"{item.resource_type}.{item.resource_name}")
        if item.mode not in (None, "RESOURCE", "DATA"):
            message = f'The execution plan gives {subject} the unknown mode "{clean(item.mode)}"'
            raise RfsError(message, _NOT_UNDERSTOOD)
        if action not in _ACTIONS and (action or item.mode != "DATA"):
            message = f'The execution plan gives {subject} the unknown action "{clean(action)}"'
            raise RfsError(message, _NOT_UNDERSTOOD)
        if item.mode == "DATA":
            return None
        attributes = {
            each.name: Difference(
                each.previous_value, None if each.target_value == _NOT_KNOWN_YET else each.target_value
            )
            for each in item.attributes or ()
            if each.name
        }
        return Change(
            item.resource_type,
            item.resource_name,
            item.index,
            _ACTIONS[action],
            id=item.resource_id or "",
            reason=clean(item.action_reason),
            is_drift=item.drifted is True,
            is_import=item.imported is True,
            attributes=attributes,
        )

    def _doing(self, verb: str) -> str:
        return f"{verb} the execution plan of the stack {self._stack}"
