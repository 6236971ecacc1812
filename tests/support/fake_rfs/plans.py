"""Execution plans. One that is being made moves on by one status each time that it is read."""

import uuid
from dataclasses import dataclass, field

from tests.support.fake_rfs.server import require, route
from tests.support.fake_rfs.stacks import CONTENT, STACK, read_template, read_variables

PLAN = f"{STACK}/execution-plans/{{plan}}"


def item(action, address, index=None, attributes=(), **more):
    """`attributes` gives each name its previous and its target value."""
    type, name = address.split(".")
    changed = [
        {"name": name, "previous_value": before, "target_value": after}
        for name, (before, after) in dict(attributes).items()
    ]
    keyed = {} if index is None else {"index": index}
    names = {"resource_type": type, "resource_name": name, **keyed}
    return {**names, "action": action, "mode": "RESOURCE", "attributes": changed, **more}


@dataclass
class Plan:
    body: dict
    statuses: list
    earlier_deployments: int
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    status: str = "CREATION_IN_PROGRESS"


@dataclass
class Plans:
    items: list = field(default_factory=list)  # of every plan
    statuses: list = field(default_factory=lambda: ["CREATION_IN_PROGRESS", "AVAILABLE"])
    stored: dict = field(default_factory=dict)  # by the names of the stack and the plan

    @property
    def summary(self):
        actions = [
            each["action"] for each in self.items if each["mode"] != "DATA" and not each.get("drifted")
        ]
        verbs = ("add", "update", "delete")
        return {f"resource_{verb}": sum(verb.upper() in action for action in actions) for verb in verbs}


def _plan_of(fake, request):
    stack, plan = fake.stack_of(request), fake.part(Plans).stored.get((request.name, request.parts["plan"]))
    require(plan, "RF.10013002", "The execution plan does not exist", 404)
    guard = {**request.query, **request.body}.get("execution_plan_id", plan.id)
    require(guard == plan.id, "RF.10011001", "The execution plan's id does not match")
    if plan.status == "APPLY_IN_PROGRESS" and not (stack.steps or stack.status.endswith("IN_PROGRESS")):
        plan.status = "APPLIED"
    return stack, plan


@route("make plan", "POST", f"{STACK}/execution-plans", {"execution_plan_name", "stack_id", *CONTENT})
def _make(fake, request):
    stack, plans = fake.stack_of(request), fake.part(Plans)
    key = (request.name, request.body["execution_plan_name"])
    require(not stack.status.endswith("IN_PROGRESS"), "RF.10012542", "The stack is busy", 403)
    require(key[1][:1].isalpha() and len(key[1]) <= 128, "RF.10011001", "The name is not valid")
    require(key not in plans.stored, "RF.10013501", "The name is taken", 409)
    read_template(request.body)
    read_variables(request.body)
    plans.stored[key] = Plan(request.body, list(plans.statuses), len(stack.deployment_ids))
    return 202, {"execution_plan_id": plans.stored[key].id}


@route("plan metadata", "GET", f"{PLAN}/metadata")
def _metadata(fake, request):
    _, plan = _plan_of(fake, request)
    if plan.statuses:
        plan.status = plan.statuses.pop(0)
    answer = {"execution_plan_id": plan.id, "status": plan.status}
    if plan.status == "CREATION_FAILED":
        answer["status_message"] = "The flavor does not exist"
    return 200, answer if plan.status.startswith("CREATION") else {
        **answer,
        "summary": fake.part(Plans).summary,
    }


@route("plan items", "GET", PLAN)
def _items(fake, request):
    _, plan = _plan_of(fake, request)
    return 200, {} if plan.status.startswith("CREATION") else {"execution_plan_items": fake.part(Plans).items}


@route("apply plan", "POST", PLAN, {"execution_plan_id", "stack_id"})
def _apply(fake, request):
    stack, plan = _plan_of(fake, request)
    require(not stack.status.endswith("IN_PROGRESS"), "RF.10012542", "Invalid stack status", 403)
    require(plan.status == "AVAILABLE", "RF.10012543", "Invalid execution plan status", 403)
    is_fresh = plan.earlier_deployments == len(stack.deployment_ids)
    require(is_fresh, "RF.10012545", "The stack has been deployed since the plan was made", 403)
    plan.status = "APPLY_IN_PROGRESS"
    return 202, {"deployment_id": fake.start(stack, plan.body)}


@route("delete plan", "DELETE", PLAN)
def _delete(fake, request):
    _, plan = _plan_of(fake, request)
    require(not plan.status.endswith("IN_PROGRESS"), "RF.10012543", "Invalid execution plan status", 403)
    del fake.part(Plans).stored[request.name, request.parts["plan"]]
    return 204, b""
