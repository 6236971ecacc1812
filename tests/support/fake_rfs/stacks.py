"""Stacks. A deployment moves on by one step each time that the status is read: no clock is needed."""

import io
import itertools
import re
import uuid
import zipfile
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from tests.support.fake_rfs.server import MIB, PAGE, Server, fetch, require, route

STACK = "/{project}/stacks/{name}"
CONTENT = {"template_body", "template_uri", "vars_structure", "vars_body", "vars_uri"}
_SETTINGS = {"agencies", "description", "enable_auto_rollback", "enable_deletion_protection"}


def event(kind, message="", resource=None):
    names = (
        dict(zip(("resource_type", "resource_name"), resource.split("."), strict=True)) if resource else {}
    )
    return {"event_type": kind, "event_message": message, **names}


@dataclass
class Step:
    status: str | None = None  # None leaves it
    events: tuple = ()
    other: bool = False  # its events belong to another deployment, as a rollback's do


BUCKET = "huaweicloud_obs_bucket.b"
BEGIN = Step("DEPLOYMENT_IN_PROGRESS", (event("LOG", "Starting"), event("CREATION_IN_PROGRESS", "", BUCKET)))
SUMMARY = event("SUMMARY", "Apply complete! Resources: 1 added, 0 changed, 0 destroyed.")
COMPLETE = Step(
    "DEPLOYMENT_COMPLETE", (event("CREATION_COMPLETE", "", BUCKET), SUMMARY, event("LOG", "Done"))
)
FAIL = Step("DEPLOYMENT_FAILED", (event("CREATION_FAILED", "Quota exceeded", BUCKET),))


@dataclass
class Deployment:
    id: str
    template: bytes  # as it was sent, or fetched
    files: dict
    variables: dict  # by name: the form that brought it, and its text there


@dataclass
class Stack:
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    status: str = "CREATION_COMPLETE"
    settings: dict = field(default_factory=dict)
    events: list = field(default_factory=list)  # (deployment id, event), oldest first
    steps: list = field(default_factory=list)
    deployment_ids: list = field(default_factory=list)


@dataclass
class FakeRfs(Server):
    script: list = field(default_factory=lambda: [BEGIN, COMPLETE])
    stacks: dict = field(default_factory=dict)
    deployments: list = field(default_factory=list)
    _seconds: object = field(default_factory=itertools.count)

    def add_stack(self, name, status="DEPLOYMENT_COMPLETE", **settings):
        stack = self.stacks[name] = Stack(settings=settings)
        self.take(stack, Step(status, BEGIN.events + COMPLETE.events, other=True))
        return stack

    def stack_of(self, request):
        require(request.name in self.stacks, "RF.10013001", "The stack does not exist", 404)
        stack = self.stacks[request.name]
        guard = {**request.query, **request.body}.get("stack_id", stack.id)
        require(guard == stack.id, "RF.10011015", "The stack id does not match")
        return stack

    def start(self, stack, body):
        deployment = Deployment(str(uuid.uuid4()), *read_template(body), read_variables(body))
        texts = deployment.files.values() or [deployment.template]
        imports = any(re.search(rb'(?m)^import\s*{|"import"\s*:', text) for text in texts)
        require(not (imports and stack.settings.get("enable_auto_rollback")), "RF.10011001", "Cannot import")
        self.deployments.append(deployment)
        stack.deployment_ids.append(deployment.id)
        stack.steps = list(self.script)
        return deployment.id

    def take(self, stack, step):
        for part in step if isinstance(step, tuple) else (step,):  # a tuple happens between two looks
            stack.status = part.status or stack.status
            time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=next(self._seconds))
            owner = "another" if part.other else stack.deployment_ids[-1]
            stack.events += [(owner, {**each, "time": f"{time:%Y-%m-%dT%H:%M:%SZ}"}) for each in part.events]


@route("create", "POST", "/{project}/stacks", {"stack_name", *_SETTINGS, *CONTENT})
def _create(fake, request):
    body = request.body
    name = body.get("stack_name", "")
    require(re.fullmatch(r"[^\W\d_][\w-]{0,127}", name), "RF.10011001", "The name is not valid")
    require(name not in fake.stacks, "RF.10013502", "The name is taken", 409)
    stack = Stack(settings=_settings(body))
    deployment_id = fake.start(stack, body) if body.keys() & CONTENT else None
    fake.stacks[name] = stack
    return 201, {"stack_id": stack.id, "deployment_id": deployment_id}


@route("update", "PATCH", STACK, {"stack_id", *_SETTINGS})
def _update(fake, request):
    stack = fake.stack_of(request)
    require(not stack.status.endswith("IN_PROGRESS"), "RF.10013503", "The stack is busy", 409)
    turns_on = request.body.get("enable_auto_rollback") and not stack.settings.get("enable_auto_rollback")
    require(not (turns_on and stack.status.endswith("_FAILED")), "RF.10012546", "Invalid stack status", 403)
    stack.settings |= _settings(request.body)
    return 204, b""


@route("deploy", "POST", f"{STACK}/deployments", {"stack_id", *CONTENT})
def _deploy(fake, request):
    stack = fake.stack_of(request)
    require(not stack.status.endswith("IN_PROGRESS"), "RF.10013503", "The stack is busy", 409)
    return 202, {"deployment_id": fake.start(stack, request.body)}


@route("metadata", "GET", f"{STACK}/metadata")
def _metadata(fake, request):
    stack = fake.stack_of(request)
    if stack.steps:
        fake.take(stack, stack.steps.pop(0))
    return 200, {
        "stack_id": stack.id,
        "stack_name": request.name,
        "status": stack.status,
        **stack.settings,
    }


@route("events", "GET", f"{STACK}/events")
def _events(fake, request):
    stack = fake.stack_of(request)
    wanted = request.query.get("deployment_id")
    require(wanted in (None, *stack.deployment_ids), "RF.10013010", "No such deployment", 404)
    events = [each for owner, each in stack.events if wanted in (None, owner)]
    end = int(request.query.get("marker", len(events)))
    start = max(0, end - PAGE)
    page_info = {"current_count": end - start, **({"next_marker": str(start)} if start else {})}
    return 200, {"stack_events": events[start:end][::-1], "page_info": page_info}


def _settings(body):
    agencies = body.get("agencies", [])
    providers = {each["provider_name"] for each in agencies}
    require(len(providers) == len(agencies) <= 10, "RF.10011001", "Too many agencies for a provider")
    for each in agencies:
        require(("agency_name" in each) != ("agency_urn" in each), "RF.10011001", "Give a name or a URN")
    return {name: body[name] for name in body.keys() & _SETTINGS}


def read_template(body):
    require(not {"template_body", "template_uri"} <= body.keys(), "RF.10011003", "Two templates")
    if body.get("template_body"):
        content = body["template_body"].encode()
        require(len(content) <= 51_200, "RF.10011001", "template_body is too long")
        return content, {}
    require("template_uri" in body, "RF.10011056", "No template")
    content = fetch(body["template_uri"], (".tf", ".tf.json", ".zip"), "RF.10011035")
    require(len(content) <= MIB, "RF.10011042", "The file is too large")
    if not urlsplit(body["template_uri"]).path.endswith(".zip"):
        return content, {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}
    require(len(files) <= 100, "RF.10011041", "Too many files")
    require(sum(map(len, files.values())) <= MIB, "RF.10011026", "Too large when unpacked")
    require(not any(name.endswith(".tfvars") for name in files), "RF.10011025", "The zip holds variables")
    require(all({"", ".", ".."}.isdisjoint(name.split("/")) for name in files), "RF.10011156", "Bad path")
    require(any(re.fullmatch(r"[^/]+\.tf(\.json)?", name) for name in files), "RF.10011157", "No root")
    return content, files


def read_variables(body):
    pairs = [(each["var_key"], each["var_value"]) for each in body.get("vars_structure", ())]
    require(len(pairs) <= 100, "RF.10011001", "Too many variables")
    for key, text in pairs:
        require(re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,31}", key), "RF.10011001", "Bad var_key")
        require(isinstance(text, str) and 0 < len(text) <= 2048, "RF.10011052", "Bad var_value")
    texts = {"vars_body": body.get("vars_body", "")}
    require(len(texts["vars_body"].encode()) <= 51_200, "RF.10011001", "vars_body is too long")
    if "vars_uri" in body:
        texts["vars_uri"] = fetch(body["vars_uri"], ".tfvars", "RF.10011034").decode()
    found = [(key, ("vars_structure", text)) for key, text in pairs]
    for form, text in texts.items():
        found += [(key, (form, value)) for key, value in re.findall(r"(?m)^(\S+) = (.*)$", text)]
    require(len(dict(found)) == len(found), "RF.10011001", "A variable is given twice")
    return dict(found)
