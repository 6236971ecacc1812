"""A commit as a tree of files."""

import posixpath
from collections import defaultdict
from contextlib import suppress
from functools import cached_property

from policy_gate.bot.git.repository import Repository, TreeEntry
from policy_gate.errors import InputError
from policy_gate.limits import Limits
from policy_gate.model.snapshot import EntryKind

MOST_LINKS = 40  # as on Linux
_SUBMODULE_HINT = "Check the submodule out to another place, and name that in policy-gate.toml."


class Commit:
    """A `FileTree`. Symbolic links are followed while they stay inside it; submodules cannot be read."""

    def __init__(self, repository: Repository, sha: str) -> None:
        self._repository = repository
        self.sha = sha
        self.limits = Limits()
        self.entries = {".": TreeEntry("folder", sha), **dict(repository.entries(sha))}
        self.folders: dict[str, list[str]] = defaultdict(list)  # the names in each
        for path in sorted(self.entries.keys() - {"."}):
            self.folders[folder_of(path)].append(posixpath.basename(path))

    def kind(self, path: str) -> EntryKind | None:
        """A dangling link counts as a file, so that it is refused and not overlooked."""
        if entry := self.entry(path):
            return "file" if entry.kind == "file" else "folder"
        unfollowed = posixpath.join(self.resolve(folder_of(path)), posixpath.basename(path))
        return "file" if posixpath.normpath(unfollowed) in self.entries else None

    def names(self, folder: str) -> list[str]:
        if self.kind(folder) != "folder":
            raise InputError("Cannot be read: no such folder", file=folder)
        return list(self.folders.get(self.resolve(f"{folder}/."), ()))

    def read(self, path: str) -> bytes:
        entry = self.entry(path)
        if entry is None or entry.kind != "file":
            raise InputError(f"Cannot be read: no such file in commit {self.sha[:10]}", file=path)
        return self._repository.blob(entry, path, self.limits)

    def entry(self, path: str) -> TreeEntry | None:
        return self.entries.get(self.resolve(path))

    def resolve(self, path: str) -> str:
        """The path with every link followed."""
        pending, reached, links = path.split("/")[::-1], list[str](), 0
        if path.startswith("/"):
            raise _outside(path, links)
        while pending:
            name = pending.pop()
            if (entry := self.entries.get(here := "/".join(reached))) and entry.kind == "submodule":
                message = f"The submodule {here} (at {entry.object_id}) is not part of the commit"
                raise InputError(message, _SUBMODULE_HINT, path)
            if name == "..":
                if not reached:
                    raise _outside(path, links)
                reached.pop()
            elif name not in ("", "."):
                reached.append(name)
                if (entry := self.entries.get("/".join(reached))) and entry.kind == "link":
                    links += 1
                    target = self._repository.blob(entry, path, Limits(file_bytes=4096))
                    if links > MOST_LINKS:
                        raise InputError("Cannot be read: its symbolic links form a loop", file=path)
                    if target.startswith(b"/"):
                        raise _outside(path, links)
                    reached.pop()
                    pending += target.decode("utf-8", "surrogateescape").split("/")[::-1]
        return "/".join(reached) or "."

    def decides(self, path: str) -> bool:
        """Whether a checkout puts anything at the path or on the way to it, even where case is ignored."""
        path = path.casefold()
        above = folder_of(path)
        while above not in self._caseless:
            above = folder_of(above)
        return path in self._caseless or above in self._caseless_leaves

    @cached_property
    def _caseless(self) -> set[str]:
        return {path.casefold() for path in self.entries}

    @cached_property
    def _caseless_leaves(self) -> set[str]:
        return {path.casefold() for path, entry in self.entries.items() if entry.kind != "folder"}

    def reach(self, path: str) -> set[str]:
        """The path, and where the links at or below it lead."""
        reached = {path}
        with suppress(InputError):
            reached.add(real := self.resolve(path))
            links = (each for each, entry in self.entries.items() if entry.kind == "link")
            reached.update(self.resolve(link) for link in links if is_under(link, real))
        return reached


def folder_of(path: str) -> str:
    return posixpath.dirname(path) or "."


def is_under(path: str, folder: str) -> bool:
    """At or below it."""
    return folder in (".", path) or path.startswith(f"{folder}/")


def _outside(path: str, links: int) -> InputError:
    if links:
        return InputError("A symbolic link leads outside the repository", file=path)
    return InputError(f'The path "{path}" lies outside the repository')
