"""The root module's `terraform` block, as plain data."""

from collections.abc import Iterable

from policy_gate.hcl.scope import Scope
from policy_gate.hcl.syntax import Block, Call, Conditional, Expression, Literal, Parentheses
from policy_gate.model.stack import MASK, AttributePath, Json
from policy_gate.model.variables import VARIABLE_SUFFIXES
from policy_gate.source import SourceFile, Span
from policy_gate.terraform.evaluation.content import ContentEvaluator
from policy_gate.terraform.export import export
from policy_gate.terraform.literals import as_hcl
from policy_gate.terraform.loading import forms
from policy_gate.terraform.loading.declarations import ModuleConfig
from policy_gate.terraform.problems import Problems
from policy_gate.terraform.provider.names import value_at
from policy_gate.terraform.secrets.masking import is_secret_name
from policy_gate.terraform.secrets.nature import embedded_secrets, secret_paths
from policy_gate.values.marks import SENSITIVE, Cause
from policy_gate.values.types import STRING
from policy_gate.values.value import Presence, Unknown, Value, unmark

_STATE_BLOCKS = ("backend", "cloud")
_ANY_WORKSPACE = Unknown(
    frozenset({Cause("environment", "terraform.workspace")}), STRING, not_null=True, presence=Presence.SET
)


def read_settings(config: ModuleConfig, scope: Scope, problems: Problems) -> dict[str, Json]:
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
    return export(settings).values


def workspace_of(config: ModuleConfig, selected: str | None) -> str | Unknown:
    """A `cloud` block or the `remote` backend runs a stack in a workspace of the server's."""
    blocks = _state_blocks(config)
    if selected not in (None, "default") or not blocks:
        return selected or "default"
    if blocks[-1].type == "cloud":
        match export(_evaluated(blocks[-1], forms.CONSTANTS)).values.get("workspaces"):
            case [{"name": str(name)}] | {"name": str(name)}:
                return name
    is_remote = blocks[-1].type == "cloud" or "remote" in blocks[-1].labels
    return selected or (_ANY_WORKSPACE if is_remote else "default")


def backend_secrets(
    config: ModuleConfig, scope: Scope, sources: Iterable[SourceFile], given: Iterable[str]
) -> dict[AttributePath, Span]:
    """The arguments of each backend or `cloud` block that hold a secret which stands in a template.

    One that an override file replaces is as exposed as any. `given` are the variables' values, as HCL.
    """
    found: dict[AttributePath, Span] = {}
    templates = [file.text for file in sources if not file.path.endswith(VARIABLE_SUFFIXES)]
    supplied = list(given)

    def is_written(secret: str, place: Span) -> bool:
        """In the argument itself, or else in a local or a default that no given variable could stand for."""
        spelt = as_hcl(secret)[1:-1]
        texts = [place.text] if any(spelt in text for text in supplied) else templates
        return any(secret in text or spelt in text for text in texts)

    for block in _state_blocks(config):
        values, attributes = export(_evaluated(block, scope)).values, block.body.attributes
        for path in secret_paths(values, set()):
            text, attribute = value_at(values, path), attributes.get(str(path[0]))
            if not isinstance(text, str):
                continue
            place = attribute.value.span if attribute else block.header
            secrets = [text] if _takes_a_secret(str(path[-1])) else embedded_secrets(text)
            if any(is_written(each, place) for each in secrets):
                found[(block.type, *block.labels, *path)] = place
        for name, attribute in attributes.items():
            if _takes_a_secret(name) and _may_give_a_literal(attribute.value):
                found[(block.type, *block.labels, name)] = attribute.value.span
    return found


def _takes_a_secret(argument: str) -> bool:
    return is_secret_name(argument) and argument != "credentials"  # that may name a file


def _may_give_a_literal(node: Expression) -> bool:
    """A fallback is exposed even where it is not chosen, and Base64 hides nothing."""
    match node:
        case Literal(value=str(text)):
            return bool(text)
        case Parentheses():
            return _may_give_a_literal(node.inner)
        case Conditional():
            return _may_give_a_literal(node.if_true) or _may_give_a_literal(node.if_false)
        case Call(name="try" | "coalesce" | "sensitive" | "base64decode"):
            return any(map(_may_give_a_literal, node.arguments))
        case Call(name="lookup"):
            return any(map(_may_give_a_literal, node.arguments[2:]))
    return False


def _state_blocks(config: ModuleConfig) -> list[Block]:
    return [each for block in config.settings for each in block.body.blocks if each.type in _STATE_BLOCKS]


def _arguments(block: Block, scope: Scope) -> Value:
    return _masked(_evaluated(block, scope))


def _evaluated(block: Block, scope: Scope) -> dict[str, Value]:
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
