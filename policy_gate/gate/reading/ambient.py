"""What Terraform takes from its surroundings: the selected workspace, and extra arguments."""

import re
from pathlib import Path
from typing import NamedTuple

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.errors import GateError, UsageError
from policy_gate.gate.search.targets import Target
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.stack import Stack
from policy_gate.source import decode_text
from policy_gate.storage.address import is_remote
from policy_gate.storage.local import native, read_file, repository_of
from policy_gate.terraform.loading.files import Folder
from policy_gate.terraform.loading.workspace import (
    WORKSPACE_NAME,
    reads_workspace,
    selected_by,
    selection_note,
)

ARGUMENTS_HINT = "Give the same values with --var and --var-file, or the stack is checked without them."

_SETS_VARIABLE = re.compile(r"""(^|[\s"'])--?var(-file)?\b""")
_VARIABLE = "TF_WORKSPACE"


class Workspace(NamedTuple):
    name: str | None  # None if nothing selects one
    note: GateError | None = None  # if the name may come as a surprise
    data_folder: str | None = None  # if each Terragrunt unit has its own selection, in this folder

    def notes_for(self, stack: Stack) -> list[GateError]:
        note = self.note or _remote_workspace(stack)
        return [note] if note and reads_workspace(stack) else []


def _remote_workspace(stack: Stack) -> GateError | None:
    has_server = "cloud" in stack.settings or "remote" in stack.settings.get("backend", ())
    if stack.workspace or not has_server:
        return None
    message = "The stack's backend chooses its workspace, so terraform.workspace is unknown"
    return UsageError(message, "Give it with --workspace.")


def choose_workspace(
    target: Target, snapshot: Snapshot, settings: Settings, environment: Environment
) -> Workspace:
    """The stack's own, else the setting, else the one that Terraform would use."""
    setting = settings.workspace if "workspace" in settings.model_fields_set else None
    if chosen := target.workspace or setting:
        other, source = (setting, "the setting") if target.workspace else (None, "")
        if other is None:
            other, source = environment.get(_VARIABLE), _VARIABLE
        if not other or other == chosen or not WORKSPACE_NAME.fullmatch(other):
            return Workspace(chosen)
        message = (
            f'The stack was checked in the workspace "{chosen}", and not in "{other}", which {source} names'
        )
        return Workspace(
            chosen, UsageError(message, f"[[stacks]] comes first, then the setting, then {_VARIABLE}.")
        )
    name, source = environment.get(_VARIABLE), _VARIABLE
    if name is None and snapshot.kind in ("directory", "file"):
        folder = environment.get("TF_DATA_DIR")
        if snapshot.is_terragrunt and not Path(folder or "").is_absolute():
            return Workspace(None, data_folder=folder or ".terraform")
        source = "$TF_DATA_DIR/environment" if folder else ".terraform/environment"
        name = decode_text(_selection(target, snapshot, folder, source, settings), source).strip()
    name = selected_by(name or "", source)
    if name == "default":
        return Workspace("default" if settings.target == "rfs" else None)
    if settings.target == "rfs":
        message = f'{source} selects the workspace "{name}", but RFS has only "default", which was checked'
        return Workspace("default", UsageError(message))
    return Workspace(name, None if source == _VARIABLE else selection_note(name, source))


def _selection(
    target: Target, snapshot: Snapshot, folder: str | None, shown: str, settings: Settings
) -> bytes:
    """The file that `workspace select` writes. It is no part of the template, and so not of its digest."""
    if isinstance(target.template, str):
        if is_remote(target.template):
            return b""
        named = Path(native(target.template))
        root = named if snapshot.file is None else named.parent
    elif folder:  # a commit's stack, whose data folder is the job's
        root = (repository_of(Path.cwd()) or Path.cwd()) / native(snapshot.root)
    else:
        path = Folder(snapshot, snapshot.root).join(shown)
        return snapshot.tree.read(path) if snapshot.tree.kind(path) == "file" else b""
    file = root / (folder or ".terraform") / "environment"
    return read_file(file, shown, settings.limits) if file.is_file() else b""


def unread_arguments(environment: Environment) -> list[GateError]:
    """No value is quoted, since it may be a secret."""
    return [
        UsageError(f"{name} sets variables for Terraform, which the gate does not read", ARGUMENTS_HINT)
        for name in ("TF_CLI_ARGS", "TF_CLI_ARGS_plan", "TF_CLI_ARGS_apply")
        if _SETS_VARIABLE.search(environment.get(name) or "")
    ]
