"""What one stack may read at one commit, and a record of what it did read."""

import posixpath
from collections.abc import Set
from contextlib import suppress
from typing import Literal

from policy_gate.bot.git.change import Change
from policy_gate.bot.git.commits import Commit, is_under
from policy_gate.config.settings import Settings
from policy_gate.errors import GateError, InputError
from policy_gate.gate.search.roots import AUTOMATIC_VARIABLES
from policy_gate.inputs.trees import FolderTree
from policy_gate.model.snapshot import EntryKind, FileTree

Question = tuple[Literal["kind", "names", "read", "resolve"], str]


class StackTree:
    """A `FileTree`: the commit, with the installed modules and variable files that the job has added.

    No other file of the work tree can be read, since a template could quote it into a comment.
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
        return self._holder(("kind", path)).kind(path)

    def names(self, folder: str) -> list[str]:
        names = set(self._holder(("names", folder)).names(folder))
        with suppress(InputError):
            on_disk = (posixpath.normpath(f"{folder}/{name}") for name in self._disk.names(folder))
            names.update(posixpath.basename(path) for path in on_disk if self._is_the_jobs(path))
        real = self._commit.resolve(folder)
        return sorted(name for name in names if posixpath.normpath(f"{real}/{name}") not in self._unlisted)

    def read(self, path: str) -> bytes:
        content = self._holder(("read", path)).read(path)
        self._total += len(content) - self._sizes.get(path, 0)
        self._sizes[path] = len(content)
        self._limits.check("files", len(self._sizes), "The number of files read", path)
        self._limits.check("unpacked_bytes", self._total, "The size of all the files read", path)
        return content

    def resolve(self, path: str) -> str:
        return self._holder(("resolve", path)).resolve(path)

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
