"""The root module's `terraform` block, as plain data."""

from policy_gate.hcl.scope import Scope
from policy_gate.hcl.syntax import Block
from policy_gate.model.stack import MASK
from policy_gate.terraform.evaluation.content import ContentEvaluator
from policy_gate.terraform.export import Exported, export
from policy_gate.terraform.loading import forms
from policy_gate.terraform.loading.declarations import ModuleConfig
from policy_gate.terraform.problems import Problems
from policy_gate.terraform.secrets.masking import is_secret_name
from policy_gate.values.marks import SENSITIVE, Cause
from policy_gate.values.types import STRING
from policy_gate.values.value import Presence, Unknown, Value, unmark

_STATE_BLOCKS = ("backend", "cloud")
_ANY_WORKSPACE = Unknown(
    frozenset({Cause("environment", "terraform.workspace")}), STRING, not_null=True, presence=Presence.SET
)


def read_settings(config: ModuleConfig, scope: Scope, problems: Problems) -> Exported:
    settings: dict[str, Value] = {}
    for block in config.settings:
        if version := forms.text(block.body, "required_version", problems):
            settings["required_version"] = version
        for inner in block.body.blocks:
            if inner.type == "backend" and inner.labels:
                settings.pop("cloud", None)
                settings["backend"] = {inner.labels[0]: _arguments(inner, scope)}
            elif inner.type == "cloud":
                settings.pop("backend", None)
                settings["cloud"] = _arguments(inner, scope)
    if config.requirements:
        settings["required_providers"] = {
            name: {"source": item.source, "version": item.version}
            for name, item in config.requirements.items()
        }
    return export(settings)


def workspace_of(config: ModuleConfig, selected: str | None) -> str | Unknown:
    """A `cloud` block or the `remote` backend runs a stack in a workspace of the server's."""
    blocks = state_blocks(config)
    if selected not in (None, "default") or not blocks:
        return selected or "default"
    if blocks[-1].type == "cloud":
        match export(evaluated(blocks[-1], forms.CONSTANTS)).values.get("workspaces"):
            case [{"name": str(name)}] | {"name": str(name)}:
                return name
    is_remote = blocks[-1].type == "cloud" or "remote" in blocks[-1].labels
    return selected or (_ANY_WORKSPACE if is_remote else "default")


def state_blocks(config: ModuleConfig) -> list[Block]:
    return [each for block in config.settings for each in block.body.blocks if each.type in _STATE_BLOCKS]


def _arguments(block: Block, scope: Scope) -> Value:
    return _masked(evaluated(block, scope))


def evaluated(block: Block, scope: Scope) -> dict[str, Value]:
    """A backend is no part of a plan, so an argument that cannot be evaluated is only left out."""
    ignored = Problems()
    return ContentEvaluator(ignored).values(forms.content_of(block.body, ignored), scope)


def _masked(value: Value) -> Value:
    """Settings have no list of sensitive paths, so a secret's value does not go into them."""
    value, marks = unmark(value)
    if SENSITIVE in marks:
        return MASK
    if isinstance(value, dict):
        return {
            name: MASK if is_secret_name(name) and type(unmark(item)[0]) is str else _masked(item)
            for name, item in value.items()
        }
    return tuple(map(_masked, value)) if isinstance(value, tuple) else value
