"""A stack's files with edits laid over them."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from policy_gate.gate.reading.templates import OpenedTarget
from policy_gate.gate.search.targets import Target, VariableOption
from policy_gate.model.snapshot import EntryKind, Snapshot
from policy_gate.model.variables import VariableFile
from policy_gate.storage.address import is_remote
from policy_gate.storage.local import FolderTree, native

# One name for a file, however a stack reaches it: its real path on disk, or its path in a commit.
FileKey: TypeAlias = str
Resolve: TypeAlias = Callable[[str], FileKey | None]


@dataclass
class Overlay:
    """For one evaluation. Without `resolve`, which is given a path as reports show it, files are on disk."""

    originals: dict[FileKey, bytes]  # as first read, so that every evaluation starts from the same
    edited: Mapping[FileKey, bytes]
    resolve: Resolve | None
    keys: dict[str, FileKey] = field(default_factory=dict)  # of the files read, as reports show them

    def over(self, opened: OpenedTarget, target: Target) -> OpenedTarget:
        options = tuple(
            self._variable_file(named, option) if isinstance(option, VariableFile) else option
            for named, option in zip(target.variables, opened.given.options, strict=True)
        )
        mapped = {source: self._snapshot(each) for source, each in opened.modules.mapped.items()}
        return replace(
            opened,
            snapshot=self._snapshot(opened.snapshot),
            given=replace(opened.given, options=options),
            modules=replace(opened.modules, mapped=mapped),
        )

    def content(self, shown: str, on_disk: str | None, stored: bytes) -> bytes:
        key = self.resolve(shown) if self.resolve else on_disk
        if key is None:
            return stored
        self.keys[shown] = key
        return self.edited.get(key, self.originals.setdefault(key, stored))

    def _snapshot(self, snapshot: Snapshot) -> Snapshot:
        is_ours = snapshot.kind in ("directory", "file") and snapshot.region is None
        return replace(snapshot, tree=_OverlaidTree(snapshot, self)) if is_ours else snapshot

    def _variable_file(self, named: VariableOption, file: VariableFile) -> VariableFile:
        if isinstance(named, str) and is_remote(named):
            return file
        on_disk = os.path.realpath(native(named)) if isinstance(named, str) else None
        return VariableFile(file.name, self.content(file.name, on_disk, file.content))


class _OverlaidTree:
    """A `FileTree`. No fix makes or deletes a file, so only what is read differs."""

    def __init__(self, below: Snapshot, overlay: Overlay) -> None:
        self._below, self._overlay = below, overlay

    def kind(self, path: str) -> EntryKind | None:
        return self._below.tree.kind(path)

    def names(self, folder: str) -> list[str]:
        return self._below.tree.names(folder)

    def resolve(self, path: str) -> str:
        return self._below.tree.resolve(path)

    def read(self, path: str) -> bytes:
        tree, stored = self._below.tree, self._below.read(path)
        on_disk = str(tree.real_path(path)) if isinstance(tree, FolderTree) else None
        return self._overlay.content(self._below.shown(path), on_disk, stored)
