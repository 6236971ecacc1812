"""The root module's `terraform` block, as plain data."""

import re
from dataclasses import replace

from policy_gate.hcl.scope import Scope
from policy_gate.hcl.syntax import Block
from policy_gate.model.stack import ANY_KEY, MASK, AttributePath, Hole, Json
from policy_gate.terraform.evaluation.content import ContentEvaluator
from policy_gate.terraform.export import export
from policy_gate.terraform.loading import forms
from policy_gate.terraform.loading.declarations import ModuleConfig
from policy_gate.terraform.problems import Problems
from policy_gate.terraform.secrets.masking import is_secret_name
from policy_gate.values.marks import SENSITIVE, Cause
from policy_gate.values.types import STRING
from policy_gate.values.value import Presence, Unknown, Value, unmark

_STATE_BLOCKS = ("backend", "cloud")
# The arguments that the backends take as a bool, and so convert from text.
_FLAG = re.compile(r"encrypt|insecure|gzip|lock|accelerate|snapshot|(skip|use|force|disable|enable)_\w+")
_BOOLS = {"true": True, "false": False}
ANY_WORKSPACE = Unknown(
    frozenset({Cause("environment", "terraform.workspace")}), STRING, not_null=True, presence=Presence.SET
)


def read_settings(
    config: ModuleConfig, scope: Scope, problems: Problems
) -> tuple[dict[str, Json], list[Hole]]:
    """With a hole for each argument that policies cannot see."""
    settings: dict[str, Value] = {}
    for block in config.settings:
        if version := forms.text(block.body, "required_version", problems):
            settings["required_version"] = version
        for inner in block.body.blocks:
            if inner.type == "backend" and inner.labels:
                settings.pop("cloud", None)
                settings["backend"] = {inner.labels[0]: evaluated(inner, scope)}
            elif inner.type == "cloud":
                settings.pop("backend", None)
                settings["cloud"] = evaluated(inner, scope)
    hidden: list[Hole] = []
    settings = {name: _shown(value, (name,), hidden) for name, value in settings.items()}
    if config.requirements:
        settings["required_providers"] = {
            name: {"source": item.source, "version": item.version}
            for name, item in config.requirements.items()
        }
    values, holes, *_ = export(settings)
    # Terragrunt passes arguments whose very names are unknown under this key.
    holes = [
        Hole(one.path[:-1], one.causes, is_set=True) if one.path[-1] == ANY_KEY else one for one in holes
    ]
    return values, [*holes, *hidden]


def workspace_of(config: ModuleConfig, selected: str | Unknown | None) -> str | Unknown:
    """A `cloud` block or the `remote` backend runs a stack in a workspace of the server's."""
    blocks = state_blocks(config)
    if selected not in (None, "default") or not blocks:
        return selected or "default"
    if blocks[-1].type == "cloud":
        match export(evaluated(blocks[-1], forms.CONSTANTS)).values.get("workspaces"):
            case [{"name": str(name)}] | {"name": str(name)}:
                return name
    is_remote = blocks[-1].type == "cloud" or "remote" in blocks[-1].labels
    return selected or (ANY_WORKSPACE if is_remote else "default")


def state_blocks(config: ModuleConfig) -> list[Block]:
    return [each for block in config.settings for each in block.body.blocks if each.type in _STATE_BLOCKS]


def evaluated(block: Block, scope: Scope) -> dict[str, Value]:
    """A backend is no part of a plan, so an argument that cannot be evaluated is unknown, and no error."""
    ignored = Problems()
    return ContentEvaluator(ignored).values(forms.content_of(block.body, ignored), scope)


def _shown(value: Value, path: AttributePath, hidden: list[Hole]) -> Value:
    """Settings have no list of sensitive paths, so a secret's value does not go into them."""
    value, marks = unmark(value)
    name, is_sensitive = str(path[-1]), SENSITIVE in marks
    is_secret = is_secret_name(name)
    if type(value) is Unknown:
        return replace(value, pieces=()) if is_secret or is_sensitive else value
    if is_secret and type(value) is str:
        return MASK
    if is_sensitive:
        cause = Cause("function", "a sensitive value")
        hidden.append(Hole(path, frozenset({cause})))
        return MASK
    if isinstance(value, dict):
        return {key: _shown(item, (*path, key), hidden) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(_shown(item, (*path, index), hidden) for index, item in enumerate(value))
    is_flag = path[0] == "backend" and len(path) == 3 and _FLAG.fullmatch(name)
    return _BOOLS.get(value, value) if is_flag and type(value) is str else value
