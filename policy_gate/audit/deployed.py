"""One deployed stack as a target: its stored template, with its stored variables."""

import codecs
import re
from dataclasses import replace
from typing import NamedTuple

from policy_gate.archives.zips import read_zip
from policy_gate.errors import InputError, RfsError
from policy_gate.gate.search.targets import Target, VariableOption
from policy_gate.inputs.load import snapshot_of_bytes
from policy_gate.inputs.recognise import require_template
from policy_gate.inputs.trees import MemoryTree
from policy_gate.limits import Limits
from policy_gate.model.result import Problem
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.variables import VariableAssignment, VariableFile
from policy_gate.rfs.connection import Connection
from policy_gate.rfs.inventory import Metadata, read_metadata, read_template
from policy_gate.rfs.stored import read_by_rfs

_READINGS = 3
_TERRAFORM_WOULD_APPLY = re.compile(r"(terraform|[^/]*\.auto)\.tfvars(\.json)?")


class Deployed(NamedTuple):
    target: Target | None  # None for an empty stack
    note: Problem | None = None


def read_stack(connection: Connection, name: str, limits: Limits) -> Deployed:
    metadata, template = _read_together(connection, name, limits)
    if template is None:
        message = f"The stack {name} has never been deployed, so it has nothing to check"
        return Deployed(None, Problem(kind="rfs", message=message))
    folder = f"rfs/{name}"
    variables: list[VariableOption] = [
        VariableFile(f"{folder}/{form}", text.encode("utf-8", "surrogatepass"))
        for form, text in metadata.files.items()
    ]
    variables += [  # shared, since RFS has accepted it even if nothing declares it
        VariableAssignment(key, text or "", "vars_structure", encrypted=text is None, is_shared=True)
        for key, text in metadata.pairs
    ]
    snapshot = _snapshot(folder, template, limits)
    return Deployed(
        Target(name, snapshot, tuple(variables), workspace="default"), _caveat(name, metadata.status)
    )


def _read_together(connection: Connection, name: str, limits: Limits) -> tuple[Metadata, bytes | None]:
    """Two calls give the variables and the template, and a deployment may come between them."""
    before = read_metadata(connection, name)
    for _ in range(_READINGS):
        if not before.status.endswith(("_COMPLETE", "_FAILED")):
            message = f"The stack {name} is in {before.status}, so its variables may not be its template's"
            raise RfsError(message, "Audit it when that has ended.")
        template = read_template(connection, limits, name, before)
        after = read_metadata(connection, name)
        if after == before:
            return after, template
        before = after
    raise RfsError(f"The stack {name} keeps changing while it is read", "Audit it again.")


def _snapshot(folder: str, template: bytes, limits: Limits) -> Snapshot:
    """RFS keeps no name for a template, so its content must say what it is."""
    if not template.startswith(b"PK\x03\x04"):
        is_json = template.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")
        name = f"{folder}/main.tf.json" if is_json else f"{folder}/main.tf"
        return replace(snapshot_of_bytes(name, template, limits), shown_under=folder)
    contents = read_zip(template, f"{folder}.zip", limits)
    files = read_by_rfs(contents.files)
    if applied := sorted(filter(_TERRAFORM_WOULD_APPLY.fullmatch, files)):
        message = f"The template holds {applied[0]}, and it is not documented whether RFS applies such a file"
        raise InputError(message, "Deploy it with `policy-gate deploy`, which sends its values as variables.")
    tree = MemoryTree(files)
    require_template(tree, ".", f"{folder}.zip", "RFS takes no such zip.")
    members = tuple(contents.members)
    return Snapshot(
        f"{folder}.zip", "zip", tree, shown_under=f"{folder}.zip", packed=template, members=members
    )


def _caveat(name: str, status: str) -> Problem | None:
    if status == "DEPLOYMENT_COMPLETE":
        return None
    message = (
        f"The stack {name} is in {status}. The template that RFS has stored was checked, "
        "but its resources may still be those of an earlier one"
    )
    return Problem(
        kind="rfs", message=message, hint="Deploy it successfully, and audit it again.", stack=name
    )
