"""Private hooks. None is ever run. The documents give no error codes, so those here are made up."""

import re
import uuid
from dataclasses import dataclass, field

from tests.support.fake_rfs.downloads import Store
from tests.support.fake_rfs.server import MIB, fetch, paged, require, route

_HOOK = "/private-hooks/{name}"
_VERSION = {"hook_version", "hook_version_description", "policy_uri", "policy_body"}
_SETTINGS = {"hook_description", "configuration"}
_CHOICES = {"target_stacks": ("NONE", "ALL"), "failure_mode": ("WARN", "FAIL")}


@dataclass
class Hook:
    default_version: str
    versions: dict
    configuration: dict | None = None
    id: str = field(default_factory=lambda: str(uuid.uuid4()))


class Hooks(dict):
    """By name."""


def _hook(fake, request):
    require(request.name in fake.part(Hooks), "RF.10013000", "The hook does not exist", 404)
    hook = fake.part(Hooks)[request.name]
    require({**request.query, **request.body}.get("hook_id", hook.id) == hook.id, "RF.10011000", "Another id")
    return hook


def _stored(hook, version):
    require(version in hook.versions, "RF.10013000", "The version does not exist", 404)
    return hook.versions[version]


def _policy(body):
    require(re.fullmatch(r"\d+\.\d+\.\d+\S*", body["hook_version"]), "RF.10011001", "Not SemVer")
    require(("policy_uri" in body) != ("policy_body" in body), "RF.10011001", "Give one policy")
    content = fetch(body["policy_uri"], (".rego", ".zip"), "RF.10011001")
    require(len(content) <= MIB, "RF.10011001", "The policy is too large")
    return {body["hook_version"]: content}


def _configuration(body, otherwise=None):
    given = body.get("configuration")
    require(all(text in _CHOICES[name] for name, text in (given or {}).items()), "RF.10011001", "Bad value")
    return otherwise if given is None else given


def _described(name, hook):
    configuration = {"configuration": hook.configuration} if hook.configuration else {}
    return {"hook_name": name, "hook_id": hook.id, "default_version": hook.default_version, **configuration}


@route("create_hook", "POST", "/private-hooks", {"hook_name", *_SETTINGS, *_VERSION})
def _create(fake, request):
    body, hooks = request.body, fake.part(Hooks)
    require(body["hook_name"] not in hooks, "RF.10013500", "The name is taken", 409)
    hook = hooks[body["hook_name"]] = Hook(body["hook_version"], _policy(body), _configuration(body))
    return 201, {"hook_id": hook.id}


@route("add_hook_version", "POST", f"{_HOOK}/versions", {"hook_id", *_VERSION})
def _add_version(fake, request):
    hook = _hook(fake, request)
    require(request.body["hook_version"] not in hook.versions, "RF.10013500", "The version exists", 409)
    hook.versions |= _policy(request.body)
    return 201, b""


@route("update_hook", "PATCH", f"{_HOOK}/metadata", {"hook_id", "default_version", *_SETTINGS})
def _update(fake, request):
    hook, body = _hook(fake, request), request.body
    require(body.keys() - {"hook_id"}, "RF.10011001", "Nothing to change")
    version = body.get("default_version", hook.default_version)
    _stored(hook, version)
    hook.default_version, hook.configuration = version, _configuration(body, hook.configuration)
    return 204, b""


@route("hooks", "GET", "/private-hooks")
def _list(fake, request):
    return paged(request, "hooks", [_described(*each) for each in fake.part(Hooks).items()][::-1])


@route("hook", "GET", f"{_HOOK}/metadata")
def _metadata(fake, request):
    return 200, _described(request.name, _hook(fake, request))


@route("hook_version", "GET", _HOOK + "/versions/{version}/metadata")
def _version(fake, request):
    hook = _hook(fake, request)
    _stored(hook, request.parts["version"])
    return 200, {"hook_name": request.name, "hook_id": hook.id, "hook_version": request.parts["version"]}


@route("hook_policy", "GET", _HOOK + "/versions/{version}/policies")
def _download(fake, request):
    return fake.part(Store).redirect(_stored(_hook(fake, request), request.parts["version"]))
