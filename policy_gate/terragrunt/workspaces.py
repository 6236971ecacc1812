"""The workspace that `terragrunt run -- workspace select` has left for a unit."""

import base64
import hashlib
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from policy_gate.errors import GateError, InputError, UsageError
from policy_gate.model.snapshot import Snapshot
from policy_gate.source import decode_text
from policy_gate.terraform.evaluation.settings import ANY_WORKSPACE
from policy_gate.terraform.loading.workspace import selected_by, selection_note
from policy_gate.terragrunt.repository import way
from policy_gate.terragrunt.source import Source
from policy_gate.terragrunt.workdir import CACHE, WorkingCopy
from policy_gate.values.value import Unknown

_HINT = "Say which is deployed with --workspace."


class Selected(NamedTuple):
    name: str | Unknown | None  # None if nothing selects one
    note: GateError | None = None  # for a stack that reads it


@dataclass(frozen=True)
class Selections:
    """They are read past the snapshot, since they are no part of a unit's digest."""

    snapshot: Snapshot
    place: str | None  # the absolute path of the snapshot's root, if it is on the disk
    data_folder: str  # relative to where Terraform runs
    moved_by: str | None  # the variable that puts the working copies elsewhere

    def of(self, copy: WorkingCopy, source: Source | None, moved_by: str | None) -> Selected:
        """`moved_by` is the unit's own setting that has the selection kept elsewhere."""
        moved_by = self.moved_by or moved_by
        try:
            used, doubted = ({}, {}) if moved_by else self._cached(copy, source)
            doubted |= self._carried(copy, source)
        except InputError as error:
            return Selected(
                ANY_WORKSPACE, UsageError(f"terraform.workspace is unknown: {error.message}", _HINT)
            )
        file, name = next(iter(used.items()), ("", "default"))
        for other, its_name in doubted.items():
            if its_name != name:
                message = (
                    f'{other} selects the workspace "{its_name}", which Terragrunt may or may not use, '
                    "so terraform.workspace is unknown"
                )
                return Selected(ANY_WORKSPACE, UsageError(message, f"{_HINT} If it is stale, delete it."))
        if moved_by:
            message = (
                f'The unit was checked in the workspace "default": {moved_by} hides which one is selected'
            )
            return Selected(None, UsageError(message, _HINT))
        return Selected(None) if name == "default" else Selected(name, selection_note(name, file))

    def _cached(self, copy: WorkingCopy, source: Source | None) -> tuple[dict[str, str], dict[str, str]]:
        """That of the working copy in use if we can tell which it is, or else those of all that may be."""
        cache, root = posixpath.normpath(f"{copy.files.unit}/{CACHE}"), copy.files.copied_root
        inner = source.subfolder if source else "."
        copies = [each for outer in self._folders(cache) for each in self._folders(outer)]
        if self.place and root is not None:
            unit, module = self._absolute(copy.files.unit), self._absolute(root)
            if (own := f"{cache}/{_digest(unit)}/{_digest(f'file://{module}')}") in copies:
                return dict(self._read(f"{own}/{inner}")), {}
        return {}, {file: name for each in copies for file, name in self._read(f"{each}/{inner}")}

    def _carried(self, copy: WorkingCopy, source: Source | None) -> dict[str, str]:
        """Older versions run in the folder of a unit without a source. And the file may be copied."""
        found = {} if source else dict(self._read(copy.files.unit))
        path = self._file_in(copy.root)
        if copy.files.kind(path) == "file":
            found[copy.shown(path)] = _name_in(copy.read(path), copy.shown(path))
        return found

    def _read(self, folder: str) -> Iterator[tuple[str, str]]:
        tree, path = self.snapshot.tree, self._file_in(folder)
        if tree.kind(path) == "file":
            shown = self.snapshot.shown(path)
            yield shown, _name_in(tree.read(path), shown)

    def _file_in(self, folder: str) -> str:
        return posixpath.normpath(f"{folder}/{self.data_folder}/environment")

    def _folders(self, folder: str) -> list[str]:
        tree = self.snapshot.tree
        paths = (f"{folder}/{name}" for name in (tree.names(folder) if tree.kind(folder) == "folder" else ()))
        return [path for path in paths if tree.kind(path) == "folder"]

    def _absolute(self, path: str) -> str:
        return posixpath.normpath(f"{self.place}/{way(self.snapshot.root, path)}")


def _name_in(content: bytes, shown: str) -> str:
    return selected_by(decode_text(content, shown).strip(), shown)


def _digest(text: str) -> str:
    """As Terragrunt names the folders of its cache."""
    digest = hashlib.sha1(text.encode(errors="replace"), usedforsecurity=False).digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=")
