"""The keys of `input.context` that tell what no entity of the stack shows."""

from policy_gate.model.stack import Json, Stack
from policy_gate.terraform.explain.routes import plain
from policy_gate.values.types import BOOL, NUMBER, ListType, MapType, SetType
from policy_gate.values.value import OpenObject, Unknown, Value

_KEYS = ("backend_secrets", "connection_secrets", "overridden_secrets", "textless_outputs")


def with_facts_of(stack: Stack, context: dict[str, Json]) -> dict[str, Json]:
    """They replace those of an earlier evaluation. A key with nothing to list is left out."""
    found = {key: value for key, value in context.items() if key not in _KEYS}
    for path in stack.backend_secrets:
        if path[0] in stack.entities:
            found.setdefault(f"{path[1]}_secrets", []).append([path[0], path[-1]])
        else:
            found.setdefault("backend_secrets", []).append(list(path))
    for path in stack.doubted_secrets:  # the input has a gap at the end of the list
        found.setdefault(f"{path[1]}_secrets", [])
    for name, value in stack.outputs.items():
        output = stack.entities.get(f"output.{name}")
        if output and output.holes and not _may_hold_text(value):
            found.setdefault("textless_outputs", []).append(name)
    return found


def _may_hold_text(value: Value) -> bool:
    value = plain(value)
    if isinstance(value, Unknown):
        kind = value.type
        while isinstance(kind, ListType | MapType | SetType):
            kind = kind.element
        return kind not in (BOOL, NUMBER)
    if isinstance(value, str | OpenObject):
        return True
    items = value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else ()
    return any(map(_may_hold_text, items))
