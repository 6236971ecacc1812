"""The calls that deploy one stack and follow it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from policy_gate.rfs.connection import Connection, permission, strange_answer
from policy_gate.rfs.errors import RfsRefusedError


class Agency(NamedTuple):
    provider: str
    name: str  # or a URN

    @property
    def is_urn(self) -> bool:
        return ":" in self.name


class StackState(NamedTuple):
    id: str
    status: str
    message: str = ""
    agencies: tuple[Agency, ...] = ()
    auto_rollback: bool = False


class Event(NamedTuple):
    time: str
    type: str
    resource: str
    message: str


class Started(NamedTuple):
    stack_id: str
    deployment_id: str | None  # a new stack has only one deployment, named or not


class Rfs:
    """All text that it hands on from RFS is free of secrets, which RFS is known to echo."""

    def __init__(self, connection: Connection, stack: str) -> None:
        self.connection, self.stack = connection, stack
        self.events_refusal: str | None = None  # why they cannot be listed
        self._models = connection.models

    def state(self, stack_id: str | None = None) -> StackState | None:
        """None if there is no such stack."""
        doing = self._doing("look up")
        answer = self.connection.find(doing, "GetStackMetadata", stack_name=self.stack, stack_id=stack_id)
        if answer is None:
            return None
        if not (answer.stack_id and answer.status):
            raise strange_answer(doing)
        agencies = tuple(
            Agency(each.provider_name, each.agency_urn or each.agency_name) for each in answer.agencies or ()
        )
        message = self.connection.clean(answer.status_message)
        rollback = bool(answer.enable_auto_rollback)
        return StackState(answer.stack_id, answer.status, message, agencies, rollback)

    def event_pages(self, stack_id: str, deployment_id: str | None = None) -> Iterator[list[Event]]:
        """Newest first. A deployment that RFS does not list yet has no page, not even an empty one."""
        which = {"stack_name": self.stack, "stack_id": stack_id, "deployment_id": deployment_id}
        doing, has_begun = self._doing("list the events of"), False
        try:
            for page in self.connection.pages(doing, "ListStackEvents", "stack_events", **which):
                has_begun = True
                yield [self._event(each) for each in page]
        except RfsRefusedError as refusal:
            if has_begun or refusal.status not in (403, 404):  # part of the list must not pass for the whole
                raise
            if not refusal.is_missing:  # the status can still be followed
                self.events_refusal = f"{refusal.message}. That needs {permission('ListStackEvents')}"

    def create(
        self, request_id: str, content: Mapping[str, Any], agencies: Sequence[Agency], rollback: bool | None
    ) -> Started:
        """With a template, RFS deploys the new stack at once."""
        body = self._models.CreateStackRequestBody(
            stack_name=self.stack, agencies=_agencies(agencies), enable_auto_rollback=rollback, **content
        )
        answer = self._call("create", "CreateStack", request_id, body=body)
        return Started(self._named("create", answer.stack_id), answer.deployment_id)

    def deploy(self, request_id: str, content: Mapping[str, Any], stack_id: str) -> Started:
        body = self._models.DeployStackRequestBody(stack_id=stack_id, **content)
        answer = self._call("deploy", "DeployStack", request_id, stack_name=self.stack, body=body)
        return Started(stack_id, self._named("deploy", answer.deployment_id))

    def configure(
        self, request_id: str, stack_id: str, agencies: Sequence[Agency], rollback: bool | None
    ) -> None:
        body = self._models.UpdateStackRequestBody(
            stack_id=stack_id, agencies=_agencies(agencies), enable_auto_rollback=rollback
        )
        self._call("change the settings of", "UpdateStack", request_id, stack_name=self.stack, body=body)

    def _named(self, doing: str, identifier: str | None) -> str:
        if not identifier:
            raise strange_answer(self._doing(doing), "its answer has no id")
        return identifier

    def _call(self, doing: str, operation: str, request_id: str, **fields: Any) -> Any:
        return self.connection.call(self._doing(doing), operation, request_id, **fields)

    def _doing(self, verb: str) -> str:
        return f"{verb} the stack {self.stack}"

    def _event(self, event: Any) -> Event:
        resource = ".".join(filter(None, (event.resource_type, event.resource_name)))
        if event.resource_key:
            resource += f"[{event.resource_key}]"
        return Event(
            *map(self.connection.clean, (event.time, event.event_type, resource, event.event_message))
        )


def _agencies(agencies: Sequence[Agency]) -> list[dict[str, str]] | None:
    return [
        {"provider_name": each.provider, "agency_urn" if each.is_urn else "agency_name": each.name}
        for each in agencies
    ] or None
