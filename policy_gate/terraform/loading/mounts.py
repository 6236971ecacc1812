"""One tree of files for a stack and its mapped modules, so that `path.module` works anywhere."""

import posixpath
from dataclasses import replace

from policy_gate.model.snapshot import EntryKind, Snapshot
from policy_gate.terraform.loading.files import Folder


class MountedTree:
    """The stack's files, with each mapped module below `.terraform/mapped`."""

    def __init__(self, stack: Snapshot) -> None:
        self._stack = stack
        self._mounts: dict[Snapshot, str] = {}

    def as_snapshot(self) -> Snapshot:
        return replace(self._stack, tree=self)

    def module_path(self, folder: Folder) -> str:
        """The way from the root module to a folder."""
        path, root = folder.path, self._stack.root
        if folder.snapshot is not self._stack:
            unused = posixpath.normpath(f"{root}/.terraform/mapped/{len(self._mounts)}")
            path = posixpath.join(self._mounts.setdefault(folder.snapshot, unused), path)
        return posixpath.relpath(f"/{path}", f"/{root}")

    def kind(self, path: str) -> EntryKind | None:
        snapshot, inner = self._find(path)
        return snapshot.tree.kind(inner)

    def names(self, folder: str) -> list[str]:
        snapshot, inner = self._find(folder)
        return snapshot.tree.names(inner)

    def read(self, path: str) -> bytes:
        snapshot, inner = self._find(path)
        return snapshot.read(inner)

    def resolve(self, path: str) -> str:
        snapshot, inner = self._find(path)
        return posixpath.normpath(f"{self._mounts.get(snapshot, '.')}/{snapshot.tree.resolve(inner)}")

    def _find(self, path: str) -> tuple[Snapshot, str]:
        for snapshot, mount in self._mounts.items():
            if path == mount or path.startswith(f"{mount}/"):
                return snapshot, path[len(mount) + 1 :] or "."
        return self._stack, path
