"""The `remedy` in a rule's METADATA. Each fault is a ValueError, of a message and perhaps a hint."""

import re
from collections.abc import Iterator
from typing import Any

from policy_gate.errors import did_you_mean
from policy_gate.model.remedy import ATTRIBUTE, OWN_PATH, PARAMETER, Remedy, item_change, stand_in

_CHANGES = ("set", "add", "remove", "create")
_KEYS = (*_CHANGES, "types", "at", "risk", "in_place")
_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_META_ARGUMENTS = {"count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"}
_DEEPEST = 8


def checked_remedies(written: Any) -> list[dict[str, Any]]:
    """One remedy or a list of them, as plain data that a compiled set can store."""
    return [_checked(each) for each in (written if isinstance(written, list) else [written])]


def remedy_from(checked: dict[str, Any]) -> Remedy:
    fields: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in checked.items()
    }
    return Remedy(**fields)


def parameters_in(value: Any) -> Iterator[str]:
    if name := stand_in(value, PARAMETER):
        yield name
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from parameters_in(item)


def _checked(written: Any) -> dict[str, Any]:
    if not isinstance(written, dict):
        raise ValueError("a remedy must be a mapping", "Write it as `remedy: {set: {versioning: true}}`.")
    for key in written:
        if key not in _KEYS:
            hint = did_you_mean(str(key), _KEYS) or f"It takes {', '.join(_KEYS)}."
            raise ValueError(f'a remedy has no key "{key}"', hint)
    if not any(written.get(key) for key in _CHANGES):
        raise ValueError(f"a remedy needs one of {', '.join(_CHANGES)}")
    remedy = dict(written)
    for key in written.keys() & {"remove", "types", "at"}:
        remedy[key] = written[key] if isinstance(written[key], list) else [written[key]]
        for path in remedy[key]:
            _check_path(key, path)
    for key in written.keys() & {"set", "add", "create"}:
        if not isinstance(written[key], dict):
            raise ValueError(f"a remedy's {key} must be a mapping")
        for path, value in written[key].items():
            _check_path(key, path)
            if key != "set":
                _check_arguments(key, path, value)
            _check_value(key, value, 0)
    if not isinstance(written.get("risk", ""), str):
        raise ValueError("a remedy's risk must be text")
    if not isinstance(written.get("in_place", False), bool):
        raise ValueError("a remedy's in_place must be true or false")
    return remedy


def _check_path(key: str, path: Any) -> None:
    if path == OWN_PATH and key in ("set", "remove"):
        return
    is_type = key in ("types", "create")
    names = [path] if is_type or not isinstance(path, str) else path.split(".")
    if not all(isinstance(name, str) and _NAME.fullmatch(name) for name in names):
        hint = None if is_type else "Join the names with dots, and leave out positions: `volume.type`."
        raise ValueError(f'"{path}" in a remedy\'s {key} is not a {"type" if is_type else "path"}', hint)
    if key in _CHANGES and names[0] in _META_ARGUMENTS:
        raise ValueError(f"a remedy cannot change {names[0]}")


def _check_arguments(key: str, path: str, arguments: Any) -> None:
    if not isinstance(arguments, dict):
        raise ValueError(f"{path} in a remedy's {key} must be a mapping of its arguments")
    for name in arguments:
        _check_path("add", name)


def _check_value(key: str, value: Any, depth: int) -> None:
    if depth > _DEEPEST:
        raise ValueError(f"a value in a remedy is nested more than {_DEEPEST} deep")
    if stand_in(value, ATTRIBUTE) is not None:
        if key != "create":
            raise ValueError("only a remedy's create can refer to an attribute")
        _check_path("types", value[ATTRIBUTE])
    elif change := item_change(value):
        if key != "set" or depth or not isinstance(change[1], str | list):
            hint = f"Write it as `set: {{PATH: {{{change[0]}: [ITEM]}}}}`."
            raise ValueError(f'"{change[0]}" takes a list or text, directly under a path of set', hint)
        _check_value(key, change[1], depth + 1)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _check_value(key, item, depth + 1)
    elif value is None:
        raise ValueError("a remedy cannot set null", "Use remove.")
