"""The calls that deploy a stack set and follow it."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from policy_gate.errors import RfsError
from policy_gate.rfs.connection import Connection, strange_answer

_TEXTS = ("vars_body", "vars_uri_content")


class SetState(NamedTuple):
    status: str
    units: tuple[str, ...]  # the organisation's, if it and not the user manages the permissions


class Place(NamedTuple):
    region: str
    account: str

    def __str__(self) -> str:
        return f"{self.region}/{self.account}"


class InstanceState(NamedTuple):
    status: str
    message: str
    operation_id: str | None  # of the last one that deployed it


class Overrides(NamedTuple):
    files: tuple[str, ...] = ()  # in the syntax of .tfvars, and not masked
    given_back: tuple[str, ...] = ()  # the variables for which it uses the set's values again


class OperationState(NamedTuple):
    status: str
    message: str


class StackSet:
    """Once it has been looked up, each call names its id, so that no namesake can take its place."""

    def __init__(self, connection: Connection, name: str, *, as_delegate: bool = False) -> None:
        self._connection, self._clean = connection, connection.clean
        self._identity = "DELEGATED_ADMIN" if as_delegate else None
        self.name = name
        self.id: str | None = None

    def state(self) -> SetState | None:
        """None if there is no such set."""
        doing = self._doing("look up")
        answer = self._connection.find(doing, "ShowStackSetMetadata", **self._which)
        if answer is None:
            return None
        if not (answer.stack_set_id and answer.status):
            raise strange_answer(doing)
        self.id = answer.stack_set_id
        units = answer.organizational_unit_ids if answer.permission_model == "SERVICE_MANAGED" else None
        return SetState(self._clean(answer.status), tuple(units or ()))

    def instances(self) -> dict[Place, InstanceState]:
        doing, found = self._doing("list the instances of"), {}
        for page in self._connection.pages(doing, "ListStackInstances", "stack_instances", **self._which):
            for each in page:
                if not (each.region and each.stack_domain_id and each.status):
                    raise strange_answer(doing)
                found[Place(each.region, each.stack_domain_id)] = InstanceState(
                    each.status, self._clean(each.status_message), each.latest_stack_set_operation_id
                )
        return dict(sorted(found.items()))

    def overrides(self, place: Place) -> Overrides:
        """The SDK leaves their form open, so any that we do not understand is an error."""
        doing = self._doing(f"read the instance {place} of")
        answer = self._connection.call(
            doing, "ShowStackInstance", stack_instance_addr=str(place), **self._which
        )
        if (answer.region, answer.stack_domain_id) != place:
            raise strange_answer(doing)
        given = answer.var_overrides or {}
        if not _is_understood(given):
            hint = "It cannot be checked without them. Give its overrides in vars_body."
            raise RfsError(f"The overrides of the instance {place} are not in a form that can be read", hint)
        files = tuple(given[form] for form in _TEXTS if given.get(form))
        return Overrides(files, tuple(sorted(given.get("use_stack_set_vars") or ())))

    def deploy(
        self,
        request_id: str,
        content: Mapping[str, Any],
        places: Collection[Place],
        units: Collection[str],
        preferences: Mapping[str, int],
    ) -> str:
        """RFS deploys the instances that it has in these regions and accounts. Gives the operation's id."""
        targets: dict[str, Any] = {
            "regions": sorted({place.region for place in places}),
            "domain_ids": sorted({place.account for place in places}),
        }
        if units:
            targets |= {"organizational_unit_ids": list(units), "domain_id_filter_type": "INTERSECTION"}
        body = self._connection.models.DeployStackSetRequestBody(
            stack_set_id=self.id,
            deployment_targets=targets,
            operation_preferences=dict(preferences) or None,
            call_identity=self._identity,
            **content,
        )
        doing = self._doing("deploy")
        answer = self._connection.call(
            doing, "DeployStackSet", request_id, stack_set_name=self.name, body=body
        )
        if not answer.stack_set_operation_id:
            raise strange_answer(doing, "its answer has no id")
        return str(answer.stack_set_operation_id)

    def operation(self, operation_id: str) -> OperationState:
        doing = self._doing("look up the operation on")
        answer = self._connection.call(
            doing, "ShowStackSetOperationMetadata", stack_set_operation_id=operation_id, **self._which
        )
        if answer.stack_set_operation_id != operation_id or not answer.status:
            raise strange_answer(doing)
        return OperationState(answer.status, self._clean(answer.status_message))

    @property
    def _which(self) -> dict[str, str | None]:
        return {"stack_set_name": self.name, "stack_set_id": self.id, "call_identity": self._identity}

    def _doing(self, verb: str) -> str:
        return f"{verb} the stack set {self.name}"


def _is_understood(overrides: object) -> bool:
    if not isinstance(overrides, dict):
        return False
    given = {name: value for name, value in overrides.items() if value}
    if "vars_uri_content" in given:
        given.pop("vars_uri", None)
    names = given.pop("use_stack_set_vars", [])
    are_names = isinstance(names, list) and all(isinstance(name, str) for name in names)
    return are_names and all(form in _TEXTS and isinstance(text, str) for form, text in given.items())
