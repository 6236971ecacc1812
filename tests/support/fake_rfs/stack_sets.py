"""Stack sets. An operation ends one instance each time that its status is read."""

import uuid
from dataclasses import dataclass, field

from tests.support.fake_rfs.server import paged, require, route
from tests.support.fake_rfs.stacks import read_template, read_variables

SET = "/stack-sets/{name}"
_FIELDS = {"stack_set_id", "deployment_targets", "operation_preferences", "call_identity"}


@dataclass
class Instance:
    region: str
    account: str
    overrides: object = None
    ending: str | None = "OPERATION_COMPLETE"  # None if an operation passes it over
    status: str = "OPERATION_COMPLETE"
    operation_id: str = "an earlier one"
    failure: str = "Quota exceeded"

    def shown(self):
        return {
            "region": self.region,
            "stack_domain_id": self.account,
            "status": self.status,
            "status_message": self.failure if self.status == "OPERATION_FAILED" else None,
            "latest_stack_set_operation_id": self.operation_id,
        }


@dataclass
class StackSet:
    instances: list
    units: tuple = ()  # of an organisation, which then manages the permissions
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    status: str = "IDLE"
    operation_id: str | None = None
    operation_status: str = "QUEUE_IN_PROGRESS"
    waiting: list = field(default_factory=list)
    tolerance: int = 0
    template: bytes = b""
    variables: dict = field(default_factory=dict)


class StackSets(dict):
    """By name."""


def _set_of(fake, request):
    found, given = fake.part(StackSets).get(request.name), {**request.query, **request.body}
    require(found, "RF.10013001", "The stack set does not exist", 404)
    require(given.get("stack_set_id", found.id) == found.id, "RF.10011001", "The id does not match")
    require(found.units or "call_identity" not in given, "RF.10011001", "The set is self-managed")
    return found


@route("set metadata", "GET", f"{SET}/metadata")
def _metadata(fake, request):
    found = _set_of(fake, request)
    return 200, {
        "stack_set_id": found.id,
        "status": found.status,
        "permission_model": "SERVICE_MANAGED" if found.units else "SELF_MANAGED",
        "organizational_unit_ids": list(found.units),
    }


@route("instances", "GET", f"{SET}/stack-instances")
def _instances(fake, request):
    return paged(request, "stack_instances", [each.shown() for each in _set_of(fake, request).instances])


@route("instance", "GET", f"{SET}/stack-instances/{{address}}")
def _instance(fake, request):
    by_address = {f"{each.region}/{each.account}": each for each in _set_of(fake, request).instances}
    found = by_address.get(request.parts["address"])
    require(found, "RF.10013001", "The instance does not exist", 404)
    return 200, {**found.shown(), **({"var_overrides": found.overrides} if found.overrides else {})}


@route(
    "deploy set",
    "POST",
    f"{SET}/deployments",
    {*_FIELDS, "template_body", "template_uri", "vars_body", "vars_uri"},
)
def _deploy(fake, request):
    found, body = _set_of(fake, request), request.body
    targets, preferences = body["deployment_targets"], body.get("operation_preferences", {})
    require(found.status == "IDLE", "RF.10013503", "The stack set is busy", 409)
    require(targets.get("organizational_unit_ids", []) == list(found.units), "RF.10011001", "Wrong units")
    require(bool(found.units) == ("domain_id_filter_type" in targets), "RF.10011001", "Wrong filter")
    found.tolerance = preferences.get("failure_tolerance_count", 0)
    require(
        preferences.get("max_concurrent_count", 1) <= found.tolerance + 1, "RF.10011001", "Too many at once"
    )
    found.template, found.variables = read_template(body)[0], read_variables(body)
    found.operation_id, found.status = str(uuid.uuid4()), "OPERATION_IN_PROGRESS"
    found.waiting = [
        each
        for each in found.instances
        if each.ending and each.region in targets["regions"] and each.account in targets["domain_ids"]
    ]
    for each in found.waiting:
        each.status, each.operation_id = "WAIT_IN_PROGRESS", found.operation_id
    return 202, {"stack_set_operation_id": found.operation_id}


@route("operation", "GET", f"{SET}/operations/{{id}}/metadata")
def _operation(fake, request):
    found = _set_of(fake, request)
    require(request.parts["id"] == found.operation_id, "RF.10013001", "The operation does not exist", 404)
    if found.waiting:
        current = found.waiting.pop(0)
        current.status = current.ending
        failed = [each.region for each in found.instances if each.status == "OPERATION_FAILED"]
        found.operation_status = "OPERATION_IN_PROGRESS" if found.waiting else "OPERATION_COMPLETE"
        if failed.count(current.region) > found.tolerance:
            found.operation_status = "OPERATION_FAILED"
            while found.waiting:
                found.waiting.pop().status = "CANCEL_COMPLETE"
        found.status = "OPERATION_IN_PROGRESS" if found.waiting else "IDLE"
    return 200, {"stack_set_operation_id": found.operation_id, "status": found.operation_status}
