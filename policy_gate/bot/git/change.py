"""The commits of a pull request, and what differs between them."""

import os
import shlex
from copy import copy
from dataclasses import dataclass
from pathlib import Path

from policy_gate.bot.git.commits import MOST_LINKS, Commit
from policy_gate.bot.git.repository import Hunk, Repository, TreeEntry
from policy_gate.errors import InputError, UsageError
from policy_gate.storage.local import native, relative

_FULL_HISTORY = "In Actions, set `fetch-depth: 0` on the checkout step; in GitLab CI, `GIT_DEPTH: 0`."


@dataclass(frozen=True)
class Revisions:
    """What the user or the CI calls the two ends of the change."""

    base: str | None = None  # as the user names it; it beats the CI's two
    base_branch: str | None = None
    base_sha: str | None = None
    head: str | None = None
    head_ref: str | None = None  # where the forge keeps the head, for saying what to fetch


class Change:
    """From `before` to `after`. These are `fork` and `head`, except in the change that `merged` gives."""

    def __init__(self, repository: Repository, revisions: Revisions) -> None:
        self._repository = repository
        self.top = repository.top
        self.base_name = revisions.base or revisions.base_branch or revisions.base_sha or ""
        tip, head = _find_base(repository, revisions), _find_head(repository, revisions)
        fork = repository.merge_base(tip, head)
        if fork is None and repository.is_shallow():
            raise InputError(
                f"The clone is shallow, and lacks the commit where the change left {self.base_name}",
                f"Run `git fetch --unshallow origin`. {_FULL_HISTORY}",
            )
        if fork is None:
            raise UsageError(f"The change and {self.base_name} have no commit in common")
        checked_out = repository.commit("HEAD") or head
        self._commits = {sha: Commit(repository, sha) for sha in {tip, fork, head, checked_out}}
        self.base_branch, self.fork, self.head = (self._commits[sha] for sha in (tip, fork, head))
        self.checked_out = self._commits[checked_out]
        # Then what the job has put in the work tree was made for the change, and not for its base.
        self.is_checked_out = repository.merge_base(checked_out, head) == head
        self._compare(self.fork, self.head)
        self.proposed = self  # whose diff the forge shows; a merged change keeps it

    def _compare(self, before: Commit, after: Commit) -> None:
        self.before, self.after = before, after
        differing = before.entries.items() ^ after.entries.items()
        self.paths = {path for path, entry in differing if entry.kind != "folder"}
        self._hunks: dict[str, list[Hunk]] = {}
        self._shifts: dict[tuple[TreeEntry, TreeEntry], list[Hunk]] = {}
        self._renames: dict[str, str] | None = None
        self.copies: dict[str, list[str]] = {}  # by the job's file, the committed ones that it equals

    def merged(self, scratch: Path) -> tuple["Change", frozenset[str]]:
        """The change as it would land, from the base branch's tip to the merge, and the conflicts."""
        tree, conflicts = self._repository.merge(self.base_branch.sha, self.head.sha, scratch)
        landed, merge = copy(self), Commit(self._repository, tree)
        merge.limits = self.head.limits
        landed._commits = {**self._commits, tree: merge}
        landed._compare(self.base_branch, merge)
        return landed, conflicts

    @property
    def renames(self) -> dict[str, str]:
        """The former path of each renamed file."""
        if self._renames is None:
            self._renames = self._repository.renames(self.before.sha, self.after.sha)
        return self._renames

    def history(self) -> frozenset[str]:
        return frozenset(self._repository.commits_between(self.fork.sha, self.head.sha))

    def line_at_head(self, path: str, line: int) -> int | None:
        """Of a line of `after`. None if only the base branch has it."""
        return self._followed(self.after, self.head, path, line)

    def lines_at_head(self, path: str, lines: range) -> range | None:
        """None unless the head has them all, with nothing between."""
        found = [self.line_at_head(path, line) for line in lines]
        moved = range(found[0], found[0] + len(lines)) if found[0] else range(0)
        return moved if list(moved) == found else None

    def line_at_fork(self, path: str, line: int) -> int | None:
        """Likewise, of a line of `before`."""
        return self._followed(self.before, self.fork, path, line)

    def _followed(self, start: Commit, end: Commit, path: str, line: int) -> int | None:
        old, new = start.entries.get(path), end.entries.get(path)
        if old == new:
            return line
        if not (old and new and old.kind == new.kind == "file"):
            return None
        if (old, new) not in self._shifts:
            self._shifts[old, new] = self._repository.hunks(old, new)
        above = [hunk for hunk in self._shifts[old, new] if hunk.removed.start <= line]
        if any(line in hunk.removed for hunk in above):
            return None
        return line + sum(len(hunk.added) - len(hunk.removed) for hunk in above)

    def former(self, path: str) -> str:
        return self.renames.get(path, path)

    def hunks(self, path: str) -> list[Hunk]:
        """What changed in a file of `after`."""
        new = self.after.entries.get(path)
        if path not in self.paths or new is None or new.kind != "file":
            return []
        if path not in self._hunks:
            old = self.before.entries.get(self.former(path))
            if old is not None and old.kind == "file":
                self._hunks[path] = self._repository.hunks(old, new)
            else:
                content = self.after.read(path)
                lines = content.count(b"\n") + (not content.endswith(b"\n"))
                self._hunks[path] = [Hunk(range(1, 1), range(1, lines + 1))]
        return self._hunks[path]

    def is_committed(self, path: str) -> bool:
        """If not, what the work tree has there was put there by the job, and not by the change."""
        return any(commit.decides(path) for commit in self._commits.values())

    def inside(self, named: str | Path) -> str | None:
        """A local path as git spells it. Links in the work tree are the change's, and are not followed."""
        path = Path(os.path.abspath(native(str(named))))  # noqa: PTH100
        for entrance in (*reversed(path.parents), path):
            if (real := Path(os.path.realpath(entrance))).is_relative_to(self.top):
                return relative(real / path.relative_to(entrance), self.top)
        return None

    def committed(self, named: str | Path) -> str | None:
        """The same, if it is git and not the disk that must supply it."""
        path = self.inside(named)
        for _ in range(MOST_LINKS):
            if path is None or self.is_committed(path):
                return path
            path = self._past_own_link(Path(native(path)))
        return None

    def _past_own_link(self, path: Path) -> str | None:
        """Only the first link is followed, since the next may be a committed one."""
        for part in (*reversed(path.parents), path):
            if os.path.islink(link := self.top / part):  # noqa: PTH114 (Path.is_symlink can raise)
                return self.inside(link.parent / link.readlink() / path.relative_to(part))
        return None


def _find_base(repository: Repository, revisions: Revisions) -> str:
    """Branches come before tags, which more people may push."""
    if name := revisions.base:
        names = [f"refs/remotes/{name}", f"refs/heads/{name}", f"refs/remotes/origin/{name}", name]
        found = next(filter(None, map(repository.commit, [name] if name == "HEAD" else names)), None)
    elif revisions.base_branch or revisions.base_sha:
        name = revisions.base_branch or revisions.base_sha
        fetched = repository.commit(f"refs/remotes/origin/{name}")
        announced = revisions.base_sha and repository.commit(revisions.base_sha)
        is_stale = fetched and announced and repository.merge_base(fetched, announced) == fetched
        found = announced if is_stale else fetched or announced or repository.commit(f"refs/heads/{name}")
    else:
        raise UsageError("The base branch is not known", "Name it, as in --base main.")
    if found:
        return found
    branch = str(name).removeprefix("origin/")
    raise _missing(repository, f'base branch "{name}"', f"+refs/heads/{branch}:refs/remotes/origin/{branch}")


def _find_head(repository: Repository, revisions: Revisions) -> str:
    """Never the checkout in its place: under `pull_request_target`, that is the base."""
    name = revisions.head or "HEAD"
    if found := repository.commit(name):
        return found
    raise _missing(repository, f'head commit "{name}"', revisions.head_ref or name)


def _missing(repository: Repository, what: str, refspec: str) -> InputError:
    if repository.is_shallow():
        hint = f"Run `git fetch --unshallow origin {shlex.quote(refspec)}`. {_FULL_HISTORY}"
        return InputError(f"The clone is shallow, and lacks the {what}", hint)
    return InputError(f"The clone lacks the {what}", f"Run `git fetch origin {shlex.quote(refspec)}`.")
