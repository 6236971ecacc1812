"""Loading templates and variable files, from the disk or from OBS."""

import os
import posixpath
from pathlib import Path
from typing import BinaryIO

from policy_gate.config.settings import Settings
from policy_gate.errors import InputError
from policy_gate.inputs.recognise import (
    has_template,
    is_plan,
    kind_of_file,
    refuse_binary_plan,
    require_template,
)
from policy_gate.inputs.trees import FolderTree, MemoryTree
from policy_gate.limits import Limits
from policy_gate.model.origin import RegionEvidence
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.variables import VariableFile
from policy_gate.source import decode_text
from policy_gate.storage.address import is_remote
from policy_gate.storage.client import Storage
from policy_gate.storage.local import locate, portable, read_file, relative, repository_of, shown_path

_PIPED = "stdin"


def load_template(template: str, *, settings: Settings, storage: Storage, region: str | None) -> Snapshot:
    """One stack. `region` is the stack's, or None if that is not known yet."""
    if is_remote(template):
        fetched = storage.get(template, region)
        shown = posixpath.basename(fetched.name)
        snapshot = _of_bytes(fetched.evidence.address, shown, fetched.content, settings.limits)
        snapshot.region = fetched.evidence
        return snapshot
    path = locate(template, "template")
    name = portable(Path(os.path.normpath(template)).as_posix())
    if path.is_dir():
        snapshot = _of_folder(name, path, _boundary(path, settings.root, name), settings.limits)
        hint = "To check the stacks in the folders below it, add --recursive."
        require_template(snapshot.tree, snapshot.root, name, hint)
        return snapshot
    return _of_file(name, path, _boundary(path.parent, settings.root, name), settings.limits)


def load_variable_file(
    text: str, *, storage: Storage, region: str | None
) -> tuple[VariableFile, RegionEvidence | None]:
    if is_remote(text):
        fetched = storage.get(text, region)
        return VariableFile(posixpath.basename(fetched.name), fetched.content), fetched.evidence
    path = locate(text, "variable file")
    shown = shown_path(path, path.parent)
    return VariableFile(shown, read_file(path, shown, storage.limits)), None


def snapshot_of_bytes(name: str, data: bytes, limits: Limits) -> Snapshot:
    """A template, zip or plan that is already in memory. It can read nothing from the disk."""
    limits.check("file_bytes", len(data), "The file's size", name)
    return _of_bytes(name, posixpath.basename(name.replace("\\", "/")), data, limits)


def snapshot_of_stream(stream: BinaryIO, limits: Limits) -> Snapshot:
    """A plan's JSON on standard input."""
    hint = "Pipe a plan in: tofu show -json PLANFILE | policy-gate check -"
    data = b"" if stream.isatty() else stream.read(limits.file_bytes + 1)
    limits.check("file_bytes", len(data), "The size of standard input", _PIPED)
    if not data.strip():
        raise InputError("Standard input is empty, so the command before it may have failed", hint)
    if data.startswith(b"PK\x03\x04"):
        raise InputError("Standard input holds a zip or a binary plan, and not a plan's JSON", hint)
    if not is_plan(decode_text(data, _PIPED).encode()):
        raise InputError("Standard input does not hold a plan's JSON", hint)
    return _of_bytes(_PIPED, _PIPED, data, limits)


def snapshot_of_folder(path: Path, limits: Limits) -> Snapshot:
    """A folder that is its own boundary."""
    name = portable(path.as_posix())
    folder = locate(str(path), "folder")
    if not folder.is_dir():
        raise InputError("This is a file, where a folder is needed", file=name)
    return _of_folder(name, folder, folder, limits)


def _boundary(folder: Path, root: Path | None, name: str) -> Path:
    if root is None:
        return repository_of(folder) or folder
    boundary = locate(str(root), "root folder")
    if not folder.is_relative_to(boundary):
        raise InputError(f'The template is outside the root folder "{root}"', "Change --root.", name)
    return boundary


def _of_folder(name: str, folder: Path, boundary: Path, limits: Limits) -> Snapshot:
    shown_under = shown_path(boundary, boundary)
    tree = FolderTree(boundary, limits, shown_under)
    return Snapshot(name, "directory", tree, relative(folder, boundary), shown_under=shown_under)


def _of_file(name: str, path: Path, boundary: Path, limits: Limits) -> Snapshot:
    if path.suffix.lower() == ".zip":
        return _of_zip(name, shown_path(path, boundary), read_file(path, name, limits), limits)
    snapshot = _of_folder(name, path.parent, boundary, limits)
    snapshot.file = relative(path, boundary)
    data = snapshot.read(snapshot.file)
    snapshot.kind = kind_of_file(name, data)
    if snapshot.kind == "zip":
        return _of_zip(name, snapshot.shown(snapshot.file), data, limits)
    return snapshot


def _of_bytes(name: str, file_name: str, data: bytes, limits: Limits) -> Snapshot:
    if file_name in ("", ".", ".."):
        raise InputError("No template found: the name is not a file's", file=name)
    kind = kind_of_file(name if name.endswith(file_name) else file_name, data)
    if kind == "zip":
        return _of_zip(name, file_name, data, limits)
    snapshot = Snapshot(name, kind, MemoryTree({file_name: data}), file=file_name)
    snapshot.read(file_name)
    return snapshot


def _of_zip(name: str, shown: str, data: bytes, limits: Limits) -> Snapshot:
    from policy_gate.archives.contents import wrapping_folder
    from policy_gate.archives.zips import read_zip

    contents = read_zip(data, name, limits)
    tree = MemoryTree(contents.files)
    refuse_binary_plan(tree, name)
    root = "." if has_template(tree, ".") else wrapping_folder(list(contents.files)) or "."
    require_template(tree, root, name, "Zip the root module's folder, or the files in it.")
    return Snapshot(name, "zip", tree, root, shown_under=shown, packed=data, members=tuple(contents.members))
