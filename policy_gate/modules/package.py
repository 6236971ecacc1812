"""The files of a fetched repository or archive. They are held in memory, and never laid out on disk."""

import json
import posixpath
from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Self

from policy_gate.errors import InputError
from policy_gate.inputs.trees import MemoryTree
from policy_gate.model.snapshot import EntryKind

_MOST_LINKS = 40  # as on Linux


@dataclass(frozen=True)
class Package:
    files: dict[str, bytes] = field(repr=False)
    links: dict[str, str] = field(default_factory=dict)  # and where each leads
    submodules: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(map(len, self.files.values()))

    def to_bytes(self) -> bytes:
        """For the cache: a line of JSON, then the files end to end."""
        sizes = {path: len(content) for path, content in self.files.items()}
        return b"".join(
            [json.dumps([sizes, self.links, self.submodules]).encode(), b"\n", *self.files.values()]
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        offset = data.index(b"\n") + 1
        sizes, links, submodules = json.loads(data[:offset])
        files = {}
        for path, size in sizes.items():
            files[path] = data[offset : offset + size]
            offset += size
        return cls(files, links, submodules)


@dataclass(frozen=True)
class Release:
    """What an address stands for. The files are downloaded only if the cache lacks them."""

    download: Callable[[], Package]
    commit: str | None = None
    sha256: str | None = None  # of an archive
    version: str | None = None  # in a registry
    folder: str = "."  # where the registry or page says that the module lies in the package
    newer: str | None = None  # a later version that the call allows too


class PackageTree:
    """A `FileTree`. Symbolic links are followed while they stay inside it; submodules cannot be read."""

    def __init__(self, package: Package, name: str) -> None:
        self._links, self._submodules, self._name = package.links, set(package.submodules), name
        self._tree = MemoryTree({**package.files, **dict.fromkeys([*self._links, *self._submodules], b"")})

    def kind(self, path: str) -> EntryKind | None:
        """A dangling link counts as a file, so that it is refused and not overlooked."""
        real = self.resolve(path)
        if real in self._submodules:
            return "folder"
        folder, name = posixpath.split(path)
        return self._tree.kind(real) or self._tree.kind(posixpath.join(self.resolve(folder), name))

    def names(self, folder: str) -> list[str]:
        return self._tree.names(self.resolve(f"{folder}/."))

    def read(self, path: str) -> bytes:
        real = self.resolve(path)
        if real in self._submodules or self._tree.kind(real) != "file":
            raise InputError(f"There is no file {self._name}/{path}")
        return self._tree.read(real)

    def folder_matching(self, pattern: str) -> str:
        """A subfolder may be a pattern, such as `*` for the one folder that wraps an archive."""
        found = ["."]
        for step in pattern.split("/"):
            if {"*", "?", "["}.isdisjoint(step):
                found = [posixpath.join(path, step) for path in found]
                continue
            folders = (path for path in found if self.kind(path) == "folder")
            found = [
                f"{path}/{name}" for path in folders for name in self.names(path) if fnmatchcase(name, step)
            ]
            if len(found) != 1:
                raise InputError(
                    f'The subfolder "{pattern}" matches {len(found)} paths of {self._name}, not one'
                )
        return posixpath.normpath(found[0])

    def resolve(self, path: str) -> str:
        pending, reached, links = [path], list[str](), 0
        while pending:
            name = pending.pop()
            if "/".join(reached) in self._submodules:
                message = f"{self._name}/{'/'.join(reached)} is a git submodule, and those are not fetched"
                raise InputError(message, "Call the submodule's own repository as a module.")
            if name.startswith("/") or (name == ".." and not reached):
                what = "A symbolic link" if links else "The path"
                raise InputError(f'{what} "{path}" leads outside {self._name}')
            if "/" in name:
                pending += name.split("/")[::-1]
            elif name == "..":
                reached.pop()
            elif (here := "/".join([*reached, name])) in self._links:
                links += 1
                if links > _MOST_LINKS:
                    raise InputError(f"The symbolic links at {self._name}/{path} form a loop")
                pending.append(self._links[here])
            elif name not in ("", "."):
                reached.append(name)
        return "/".join(reached) or "."
