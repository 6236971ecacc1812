"""The file trees that a snapshot can stand on."""

import posixpath
from collections.abc import Mapping

from policy_gate.errors import InputError
from policy_gate.model.snapshot import EntryKind
from policy_gate.storage.local import FolderTree, leaves_boundary

__all__ = ["FolderTree", "MemoryTree"]


class MemoryTree:
    """Files held in memory, by normalised POSIX path."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files
        self._folders: dict[str, set[str]] = {".": set()}
        for path in files:
            is_new = True
            while is_new:
                parent, _, name = path.rpartition("/")
                path = parent or "."
                is_new = path not in self._folders
                self._folders.setdefault(path, set()).add(name)

    def kind(self, path: str) -> EntryKind | None:
        path = _inside(path)
        if path in self._files:
            return "file"
        return "folder" if path in self._folders else None

    def names(self, folder: str) -> list[str]:
        if self.kind(folder) != "folder":
            raise InputError("Cannot be read: no such folder", file=folder)
        return sorted(self._folders[_inside(folder)])

    def read(self, path: str) -> bytes:
        if self.kind(path) != "file":
            raise InputError("Cannot be read: no such file", file=path)
        return self._files[_inside(path)]

    def resolve(self, path: str) -> str:
        return _inside(path)


def _inside(path: str) -> str:
    if leaves_boundary(path):
        raise InputError(f'The path "{path}" lies outside the template', "Put all that it needs in one zip.")
    return posixpath.normpath(path)
