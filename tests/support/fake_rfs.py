"""RFS's stack API on loopback, written from its documentation. It deploys nothing.

A deployment moves on by one step each time that the stack's status is read, so no test waits for a clock.
"""

import hashlib
import hmac
import io
import itertools
import json
import re
import threading
import urllib.request
import uuid
import zipfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from tests.support.minio import ACCESS_KEY, SECRET_KEY

PROJECT_ID = "0123456789abcdef0123456789abcdef"
HANG_UP = object()

_CONTENT = {"template_body", "template_uri", "vars_structure", "vars_body", "vars_uri"}
_SETTINGS = {"agencies", "description", "enable_auto_rollback", "enable_deletion_protection"}
_CALLS = {
    ("POST", ""): ("create", {"stack_name", *_SETTINGS, *_CONTENT}),
    ("PATCH", "/NAME"): ("update", {"stack_id", *_SETTINGS}),
    ("POST", "/NAME/deployments"): ("deploy", {"stack_id", *_CONTENT}),
    ("GET", "/NAME/metadata"): ("metadata", set()),
    ("GET", "/NAME/events"): ("events", set()),
}
_PAGE = 3
_MIB = 1024 * 1024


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


class RefusalError(Exception):
    pass


def refusal(status, code, message):
    return status, {"error_code": code, "error_msg": message}


def require(condition, code, message, status=400):
    if not condition:
        raise RefusalError(*refusal(status, code, message))


@dataclass
class Request:
    call: str
    name: str
    query: dict
    headers: object
    body: dict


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
class FakeRfs:
    """`faults` gives, by call, the next replies: (status, body[, headers]), HANG_UP, None for the usual one,
    or a function of the request that returns one of those.
    """

    endpoint: str = ""
    token: str | None = None
    script: list = field(default_factory=lambda: [BEGIN, COMPLETE])
    faults: dict = field(default_factory=dict)
    stacks: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)
    deployments: list = field(default_factory=list)
    _seconds: object = field(default_factory=itertools.count)

    @property
    def changes(self):
        return [request for request in self.requests if request.call in ("create", "update", "deploy")]

    def add_stack(self, name, status="DEPLOYMENT_COMPLETE", **settings):
        stack = self.stacks[name] = Stack(settings=settings)
        self._take(stack, Step(status, BEGIN.events + COMPLETE.events, other=True))
        return stack

    def answer(self, method, target, headers, content):
        try:
            request = self._read(method, urlsplit(target), headers, content)
            self.requests.append(request)
            reply = next(iter(self.faults.get(request.call, ())), None)
            del self.faults.get(request.call, [])[:1]
            return (reply(request) if callable(reply) else reply) or self.usual(request)
        except RefusalError as error:
            return error.args

    def usual(self, request):
        if request.call == "create":
            return self._create(request.body)
        require(request.name in self.stacks, "RF.10013001", "The stack does not exist", 404)
        stack = self.stacks[request.name]
        guard = {**request.query, **request.body}.get("stack_id", stack.id)
        require(guard == stack.id, "RF.10011015", "The stack id does not match")
        return getattr(self, f"_{request.call}")(stack, request)

    def _read(self, method, url, headers, content):
        self._check_signature(method, url, headers, content)
        path = re.fullmatch(r"/v1/([^/]+)/stacks(?:/([^/]+))?(.*)", url.path)
        route = path and (method, ("/NAME" if path[2] else "") + path[3])
        require(route in _CALLS, "APIGW.0101", "The API does not exist", 404)
        require(path[1] == headers["X-Project-Id"] == PROJECT_ID, "APIGW.0301", "Wrong project", 401)
        request_id = headers["Client-Request-Id"] or ""
        require(36 <= len(request_id) <= 128, "RF.10011001", "Client-Request-Id is not valid")
        call, fields = _CALLS[route]
        body = json.loads(content or "{}")
        require(body.keys() <= fields, "RF.10011001", f"Unknown fields: {body.keys() - fields}")
        return Request(call, unquote(path[2] or ""), dict(parse_qsl(url.query)), headers, body)

    def _check_signature(self, method, url, headers, content):
        form = rf"SDK-HMAC-SHA256 Access={ACCESS_KEY}, SignedHeaders=(\S+), Signature=(\w+)"
        given = re.fullmatch(form, headers["Authorization"] or "")
        require(given and headers["X-Security-Token"] == self.token, "APIGW.0301", "Unknown keys", 401)
        signed = "".join(f"{name}:{headers[name]}\n" for name in given[1].split(";"))
        query = "&".join(f"{key}={quote(text, safe='')}" for key, text in sorted(parse_qsl(url.query)))
        canonical = "\n".join((method, f"{url.path}/", query, signed, given[1], _sha256(content)))
        text = f"SDK-HMAC-SHA256\n{headers['X-Sdk-Date']}\n{_sha256(canonical.encode())}"
        signature = hmac.new(SECRET_KEY.encode(), text.encode(), "sha256").hexdigest()
        require(given[2] == signature, "APIGW.0301", "The signature is wrong", 401)

    def _create(self, body):
        name = body.get("stack_name", "")
        require(re.fullmatch(r"[^\W\d_][\w-]{0,127}", name), "RF.10011001", "The name is not valid")
        require(name not in self.stacks, "RF.10013502", "The name is taken", 409)
        stack = Stack(settings=_settings(body))
        deployment_id = self._start(stack, body)
        self.stacks[name] = stack
        return 201, {"stack_id": stack.id, "deployment_id": deployment_id}

    def _update(self, stack, request):
        require(not stack.status.endswith("IN_PROGRESS"), "RF.10013503", "The stack is busy", 409)
        turns_on = request.body.get("enable_auto_rollback") and not stack.settings.get("enable_auto_rollback")
        require(
            not (turns_on and stack.status.endswith("_FAILED")), "RF.10012546", "Invalid stack status", 403
        )
        stack.settings |= _settings(request.body)
        return 204, b""

    def _deploy(self, stack, request):
        require(not stack.status.endswith("IN_PROGRESS"), "RF.10013503", "The stack is busy", 409)
        return 202, {"deployment_id": self._start(stack, request.body)}

    def _metadata(self, stack, request):
        if stack.steps:
            self._take(stack, stack.steps.pop(0))
        return 200, {
            "stack_id": stack.id,
            "stack_name": request.name,
            "status": stack.status,
            **stack.settings,
        }

    def _events(self, stack, request):
        wanted = request.query.get("deployment_id")
        require(wanted in (None, *stack.deployment_ids), "RF.10013010", "No such deployment", 404)
        events = [each for owner, each in stack.events if wanted in (None, owner)]
        end = int(request.query.get("marker", len(events)))
        start = max(0, end - _PAGE)
        page_info = {"current_count": end - start, **({"next_marker": str(start)} if start else {})}
        return 200, {"stack_events": events[start:end][::-1], "page_info": page_info}

    def _start(self, stack, body):
        deployment = Deployment(str(uuid.uuid4()), *_template(body), _variables(body))
        texts = deployment.files.values() or [deployment.template]
        imports = any(re.search(rb'(?m)^import\s*{|"import"\s*:', text) for text in texts)
        require(not (imports and stack.settings.get("enable_auto_rollback")), "RF.10011001", "Cannot import")
        self.deployments.append(deployment)
        stack.deployment_ids.append(deployment.id)
        stack.steps = list(self.script)
        return deployment.id

    def _take(self, stack, step):
        for part in step if isinstance(step, tuple) else (step,):  # a tuple happens between two looks
            stack.status = part.status or stack.status
            time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=next(self._seconds))
            owner = "another" if part.other else stack.deployment_ids[-1]
            stack.events += [(owner, {**each, "time": f"{time:%Y-%m-%dT%H:%M:%SZ}"}) for each in part.events]


def _sha256(data):
    return hashlib.sha256(data).hexdigest()


def _settings(body):
    agencies = body.get("agencies", [])
    providers = {each["provider_name"] for each in agencies}
    require(len(providers) == len(agencies) <= 10, "RF.10011001", "Too many agencies for a provider")
    for each in agencies:
        require(("agency_name" in each) != ("agency_urn" in each), "RF.10011001", "Give a name or a URN")
    return {name: body[name] for name in body.keys() & _SETTINGS}


def _fetch(uri, suffixes, code):
    url = urlsplit(uri)
    require(len(uri) <= 2048 and url.path.endswith(suffixes), code, "The address is not valid")
    require((url.scheme, url.hostname) == ("http", "127.0.0.1"), code, "This fake fetches from loopback only")
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(uri, timeout=20) as reply:
            return reply.read()
    except OSError:
        raise RefusalError(*refusal(400, code, f"Cannot download {uri}")) from None


def _template(body):
    require(not {"template_body", "template_uri"} <= body.keys(), "RF.10011003", "Two templates")
    if body.get("template_body"):
        content = body["template_body"].encode()
        require(len(content) <= 51_200, "RF.10011001", "template_body is too long")
        return content, {}
    require("template_uri" in body, "RF.10011056", "No template")
    content = _fetch(body["template_uri"], (".tf", ".tf.json", ".zip"), "RF.10011035")
    require(len(content) <= _MIB, "RF.10011042", "The file is too large")
    if not urlsplit(body["template_uri"]).path.endswith(".zip"):
        return content, {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}
    require(len(files) <= 100, "RF.10011041", "Too many files")
    require(sum(map(len, files.values())) <= _MIB, "RF.10011026", "Too large when unpacked")
    require(not any(name.endswith(".tfvars") for name in files), "RF.10011025", "The zip holds variables")
    require(all({"", ".", ".."}.isdisjoint(name.split("/")) for name in files), "RF.10011156", "Bad path")
    require(any(re.fullmatch(r"[^/]+\.tf(\.json)?", name) for name in files), "RF.10011157", "No root")
    return content, files


def _variables(body):
    pairs = [(each["var_key"], each["var_value"]) for each in body.get("vars_structure", ())]
    require(len(pairs) <= 100, "RF.10011001", "Too many variables")
    for key, text in pairs:
        require(re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,31}", key), "RF.10011001", "Bad var_key")
        require(isinstance(text, str) and 0 < len(text) <= 2048, "RF.10011052", "Bad var_value")
    texts = {"vars_body": body.get("vars_body", "")}
    require(len(texts["vars_body"].encode()) <= 51_200, "RF.10011001", "vars_body is too long")
    if "vars_uri" in body:
        texts["vars_uri"] = _fetch(body["vars_uri"], ".tfvars", "RF.10011034").decode()
    found = [(key, ("vars_structure", text)) for key, text in pairs]
    for form, text in texts.items():
        found += [(key, (form, value)) for key, value in re.findall(r"(?m)^(\S+) = (.*)$", text)]
    require(len(dict(found)) == len(found), "RF.10011001", "A variable is given twice")
    return dict(found)


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        content = self.rfile.read(int(self.headers["Content-Length"] or 0))
        reply = self.server.fake.answer(self.command, self.path, self.headers, content)
        if reply is HANG_UP:
            return
        status, body, *extra = reply
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(data), **dict(*extra)}
        with suppress(OSError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST = do_PATCH = respond  # noqa: N815

    def log_message(self, *arguments):
        pass


@contextmanager
def running_fake_rfs(tls=None):
    """`tls` is a server's SSLContext."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.fake = FakeRfs(f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server.fake
        finally:
            server.shutdown()
