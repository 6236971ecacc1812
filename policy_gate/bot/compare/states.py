"""Where a stack keeps its state. A stack in another folder is the same one only if that is the same."""

import posixpath

from policy_gate.gate.reading.templates import TemplateReader
from policy_gate.gate.search.roots import NAMING_STATE
from policy_gate.gate.search.targets import Target
from policy_gate.model.stack import Json

IN_ITS_FOLDER = "local"  # so it moves with the folder


def state_of(target: Target, folder: str, reader: TemplateReader) -> Json:
    """None if the code does not say, as when `init` is given the key."""
    try:
        stack = reader.evaluate(target).stack
    except Exception:  # checking it will report this
        return None
    if not (stack.modules or stack.plan is not None) or stack.backend_holes:
        return None
    backends = stack.settings.get("backend", {"local": {}})
    if "cloud" in stack.settings:
        backends = {"cloud": stack.settings["cloud"]}
    ((kind, arguments),) = backends.items()
    if kind == "local":
        path = posixpath.normpath(str(arguments.get("path", ".")))
        return (
            posixpath.normpath(posixpath.join(folder, path))
            if path.startswith(("../", "/"))
            else IN_ITS_FOLDER
        )
    return None if NAMING_STATE.isdisjoint(arguments) else [kind, arguments, stack.workspace]
