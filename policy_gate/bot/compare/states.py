"""Where a stack keeps its state. A stack in another folder is the same one only if that is the same."""

import posixpath
from collections.abc import Sequence

from policy_gate.gate.reading.templates import TemplateReader
from policy_gate.gate.search.roots import NAMING_STATE
from policy_gate.gate.search.targets import Target
from policy_gate.model.stack import Json, Stack
from policy_gate.values.pieces import as_sent

IN_ITS_FOLDER = "local"  # so it moves with the folder
# A backend's other arguments say how to reach the state, and not which it is.
_PLACING = NAMING_STATE | {
    *("bucket", "workspace_key_prefix", "organization", "hostname"),
    *("storage_account_name", "container_name", "namespace"),
}
_STORES = {
    **{kind: {"bucket"} for kind in ("s3", "oss", "cos", "gcs")},
    "azurerm": {"storage_account_name", "container_name"},
}


def state_of(target: Target, folder: str, reader: TemplateReader) -> Json:
    """None if the code does not say, as when `init` is given the key."""
    stack = _evaluated(target, reader)
    if stack is None or stack.backend_holes:
        return None
    kind, arguments = _backend(stack)
    if kind == "local":
        path = posixpath.normpath(str(arguments.get("path", ".")))
        return (
            posixpath.normpath(posixpath.join(folder, path))
            if path.startswith(("../", "/"))
            else IN_ITS_FOLDER
        )
    is_partial = NAMING_STATE.isdisjoint(arguments) or not arguments.keys() >= _STORES.get(kind, set())
    return None if is_partial else [kind, arguments, stack.workspace]


def is_elsewhere(earlier: Target, later: Sequence[Target], reader: TemplateReader) -> bool:
    """Of one folder: whether any of the later targets names its state otherwise, as far as the code says."""
    if not later or (before := _evaluated(earlier, reader)) is None:
        return False
    return any(
        _place(before) != _place(after)
        or (before.workspace and after.workspace not in (None, before.workspace))
        for after in filter(None, (_evaluated(each, reader) for each in later))
    )


def _evaluated(target: Target, reader: TemplateReader) -> Stack | None:
    try:
        stack = reader.evaluate(target).stack
    except Exception:  # checking it will report this
        return None
    return stack if stack.modules or stack.plan is not None else None


def _backend(stack: Stack) -> tuple[str, Json]:
    if "cloud" in stack.settings:
        return "cloud", stack.settings["cloud"]
    return next(iter((stack.settings.get("backend") or {"local": {}}).items()))


def _place(stack: Stack) -> Json:
    kind, arguments = _backend(stack)
    named = {name: value for name, value in (arguments or {}).items() if name in _PLACING and value}
    for hole in stack.backend_holes:
        if hole.pieces and (name := next(filter(_PLACING.__contains__, hole.path[1:]), None)):
            named[name] = as_sent(hole.pieces)
    if kind == "local":
        return posixpath.normpath(str(named.get("path", "terraform.tfstate")))
    return [kind, named]
