"""The files that a unit may read, under the absolute paths that Terragrunt's functions deal in."""

import posixpath
from dataclasses import dataclass

from policy_gate.errors import InputError
from policy_gate.model.snapshot import UNIT_FILES, EntryKind, Snapshot

# Where every repository is taken to lie, so that values and fingerprints do not depend on the checkout.
TOP = "/repository"
WIDEN = "To let the gate read more, give --root with the folder that holds the units and their modules."


@dataclass(frozen=True)
class Repository:
    """A `FileTree` that reads through the unit's snapshot, whose digest then covers all that was read."""

    snapshot: Snapshot
    is_whole: bool  # nothing that the unit needs can lie above the tree

    def kind(self, path: str) -> EntryKind | None:
        return self.snapshot.tree.kind(path)

    def names(self, folder: str) -> list[str]:
        return self.snapshot.tree.names(folder)

    def read(self, path: str) -> bytes:
        return self.snapshot.read(path)

    def resolve(self, path: str) -> str:
        return self.snapshot.tree.resolve(path)

    def absolute(self, path: str) -> str:
        return posixpath.normpath(f"{TOP}/{self.snapshot.shown(path)}")

    def place_of(self, absolute: str) -> str | None:
        """The path in the tree. It starts with `..` if it is in the repository, but above the tree."""
        if not f"{absolute}/".startswith(f"{TOP}/"):
            return None
        return posixpath.relpath(absolute, self.absolute("."))

    def locate(self, folder: str, written: str) -> str:
        """The place in the tree of a path that is absolute, or else relative to a folder."""
        if not written.startswith("/"):
            return posixpath.normpath(posixpath.join(folder, written))
        if (path := self.place_of(written)) is None:
            hint = "Start it with ${get_repo_root()} or ${get_terragrunt_dir()}."
            raise InputError(f'The path "{written}" lies outside the repository', hint)
        return path

    def config_at(self, path: str) -> str | None:
        """The file itself, or the Terragrunt file of a folder."""
        kind = self.kind(path)
        if kind != "folder":
            return path if kind else None
        paths = (posixpath.normpath(f"{path}/{name}") for name in UNIT_FILES)
        return next((each for each in paths if self.kind(each) == "file"), None)

    def seen_from(self, folder: str) -> Snapshot:
        """What `file` and its kin read in a Terragrunt file of that folder."""
        own = self.snapshot
        return _View(own.name, "directory", self, folder, shown_under=own.shown_under)


class _View(Snapshot):
    tree: Repository

    def place_of(self, absolute: str) -> str | None:
        return self.tree.place_of(absolute)


def folder_of(path: str) -> str:
    return posixpath.dirname(path) or "."


def way(start: str, end: str) -> str:
    """The relative path between two folders of the tree."""
    return posixpath.relpath(f"/{end}", f"/{start}")
