"""What one stack may read at one commit, and a record of what it did read."""

import posixpath
from collections.abc import Set
from contextlib import suppress
from typing import Literal

from policy_gate.bot.git.change import Change
from policy_gate.bot.git.commits import Commit, is_under
from policy_gate.bot.git.originals import copied_from, link_target, original_in
from policy_gate.config.settings import Settings
from policy_gate.errors import GateError, InputError
from policy_gate.gate.search.roots import AUTOMATIC_VARIABLES
from policy_gate.inputs.trees import FolderTree
from policy_gate.model.snapshot import EntryKind, FileTree
from policy_gate.storage.local import leaves_boundary

_NEVER_LINKED = frozenset({".git", ".terraform"})  # what `init` installed is taken as it is

Question = tuple[Literal["kind", "names", "read", "resolve"], str]


class StackTree:
    """A `FileTree`: the commit, with the installed modules and variable files that the job has added.

    No other file of the work tree can be read, since a template could quote it into a comment. The job's link
    to a committed file, or its copy of a changed one, is read from the commit.
    """

    def __init__(self, change: Change, commit: Commit, settings: Settings, unlisted: Set[str]) -> None:
        self._unlisted = unlisted
        self._change, self._commit, self._limits = change, commit, settings.limits
        self._disk = FolderTree(change.top, settings.limits)
        self._boundary = (settings.root and change.inside(settings.root)) or "."
        self._sizes: dict[str, int] = {}
        self._total = 0
        self._asked: set[Question] = set()

    def kind(self, path: str) -> EntryKind | None:
        path = self._original(path) or path
        return self._holder(("kind", path)).kind(path)

    def names(self, folder: str) -> list[str]:
        folder = self._original(folder) or folder
        names = set(self._holder(("names", folder)).names(folder))
        names.update(posixpath.basename(path) for path in self._on_disk(folder) if self._is_added(path))
        real = self._commit.resolve(folder)
        return sorted(name for name in names if posixpath.normpath(f"{real}/{name}") not in self._unlisted)

    def read(self, path: str) -> bytes:
        path = self._original(path) or path
        content = self._holder(("read", path)).read(path)
        self._total += len(content) - self._sizes.get(path, 0)
        self._sizes[path] = len(content)
        self._limits.check("files", len(self._sizes), "The number of files read", path)
        self._limits.check("unpacked_bytes", self._total, "The size of all the files read", path)
        return content

    def resolve(self, path: str) -> str:
        path = self._original(path) or path
        return self._holder(("resolve", path)).resolve(path)

    def require_clear_copies(self, folder: str) -> None:
        """A stack would go on with its defaults if one file failed, and what it then found could excuse."""
        for path in filter(self._is_the_jobs, self._on_disk(folder)):
            self._original(path)

    def files_read(self) -> set[str]:
        """In this process. A stack that a worker checks may read more."""
        return {self._commit.resolve(path) for path in self._sizes}

    def would_differ(self, other: Commit) -> bool:
        """Whether anything asked so far has another answer in that commit than before the change."""
        before = self._change.before
        return any(_answer(before, question) != _answer(other, question) for question in self._asked)

    def _holder(self, question: Question) -> FileTree:
        self._asked.add(question)
        path = question[1]
        if not is_under(self._commit.resolve(path), self._boundary):
            raise InputError(f'The path "{path}" lies outside the folder that may be read', "Change --root.")
        return self._disk if self._is_the_jobs(posixpath.normpath(path)) else self._commit

    def _on_disk(self, folder: str) -> list[str]:
        with suppress(InputError):
            return [posixpath.normpath(f"{folder}/{name}") for name in self._disk.names(folder)]
        return []

    def _original(self, path: str) -> str | None:
        """The path in the commit that a link or copy of the job's stands for."""
        change, path = self._change, posixpath.normpath(path)
        if leaves_boundary(path) or not _NEVER_LINKED.isdisjoint(path.split("/")):
            return None
        if target := link_target(change, path):
            return change.former(target) if self._commit is change.before else target
        originals = copied_from(change, path) if self._is_the_jobs(path) else []
        self._asked.update(("read", each) for each in originals)
        return original_in(self._commit, change, path, originals) if originals else None

    def _is_added(self, path: str) -> bool:
        try:
            return self.kind(path) is not None if self._original(path) else self._is_the_jobs(path)
        except InputError:  # reading it will say why
            return True

    def _is_the_jobs(self, path: str) -> bool:
        parts = path.split("/")
        is_wanted = ".terraform" in parts or AUTOMATIC_VARIABLES.fullmatch(parts[-1])
        # A module that `init` cloned has its address in .git, and that may hold a password.
        return bool(is_wanted) and ".git" not in parts and not self._change.is_committed(path)


def _answer(commit: Commit, question: Question) -> object:
    verb, path = question
    try:
        if verb == "read":
            return commit.entry(path)
        if verb == "resolve":
            return commit.resolve(path)
        return commit.names(path) if verb == "names" else commit.kind(path)
    except GateError as error:
        return error.message
