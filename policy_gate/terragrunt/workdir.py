"""Where Terragrunt runs Terraform: the module, the unit's files over it, and what is generated."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from typing import Literal, NamedTuple

from policy_gate.errors import GateError, InputError
from policy_gate.hcl.syntax import Body, Expression
from policy_gate.limits import check_deadline
from policy_gate.model.snapshot import EntryKind, FileTree, Snapshot
from policy_gate.terraform.functions.text.patterns import compile_pattern
from policy_gate.terraform.loading.files import Assembled, Folder
from policy_gate.terragrunt.repository import Repository, way
from policy_gate.values.function import NoExactAnswerError

CACHE = ".terragrunt-cache"
_REPOSITORY = ".terragrunt-repository"  # where absolute paths lead
_LOCK_FILE = ".terraform.lock.hcl"  # hidden, and yet always copied
_CACHE_DEPTH = 3  # the copy is UNIT/.terragrunt-cache/HASH/HASH
_BRACES = re.compile(r"\{([^{}]*)\}")
_GLOB_PARTS = re.compile(r"(?P<folders>(?:\*\*/)+)|(?P<stars>\*+)|(?P<choice>\[\^?[\w!.-]+\])|.")


class Generated(NamedTuple):
    content: bytes | GateError  # or why it is not known
    tree: (
        Body | Expression | None
    )  # placed in the file that generates it; None if Terraform does not parse it
    origin: str  # that file, as reports show it


# Where Terraform runs. An older Terragrunt makes no copy of a unit that has no source.
Site = Literal["cache", "in place", "either"]


class UnsettledError(InputError, NoExactAnswerError):
    """What a function finds at the path is unknown. To anything else, the path cannot be read."""


@dataclass(eq=False)
class Surroundings:
    """Above the folder that Terragrunt copies lies its cache, and not what lies above the original."""

    repository: Repository
    unit: str
    original: FileTree
    top: str  # the copied folder, in that tree
    site: Site
    is_moved: bool  # the cache is not in the unit's folder
    differ: bool = False  # the two places may have answered some question differently

    def hold(self, path: str) -> bool:
        return path.partition("/")[0] not in ("..", _REPOSITORY) and _below(self.top, path) is None

    def kind(self, path: str) -> EntryKind | None:
        if _below(path, self.top):  # the way to the copy
            return "folder"
        in_place, is_hidden = self.original.kind(path), self.is_moved and self._height(path) > 1
        place = self._from_cache(path)
        cached = self.repository.kind(place) if place else None
        is_file = "file" in (in_place, cached)
        if self.site == "cache":
            self.differ |= bool(in_place and not cached)
        elif in_place == "folder" and not is_file:  # only its files can differ
            return "folder"
        else:
            self.differ |= is_file or is_hidden
        if (is_hidden and self.site != "in place") or (is_file and self.site == "either"):
            raise UnsettledError("What lies above the folder that Terragrunt copies is not known")
        return cached if self.site == "cache" else in_place or ("folder" if cached == "folder" else None)

    def names(self, folder: str) -> set[str]:
        """Those of both places. `kind` tells which are there."""
        found = set(self.original.names(folder) if self.original.kind(folder) == "folder" else ())
        if (place := self._from_cache(folder)) and self.repository.kind(place) == "folder":
            found.update(name for name in self.repository.names(place) if name != CACHE)
        return found

    def moved(self, path: str) -> str | None:
        """The place in the repository that is read instead of the path."""
        return self._from_cache(path) if self.site == "cache" and self.hold(path) else None

    def _height(self, path: str) -> int:
        return way(self.top, path).split("/").count("..")

    def _from_cache(self, path: str) -> str | None:
        if self.is_moved or self._height(path) < _CACHE_DEPTH:
            return None
        return _join(self.unit, "/".join(way(self.top, path).split("/")[_CACHE_DEPTH:]))


@dataclass(eq=False)
class WorkingTree:
    """A `FileTree` with the paths of the module's own tree, so that its relative calls still work."""

    repository: Repository
    unit: str
    module: Folder
    surroundings: Surroundings
    included: Sequence[str] = ()  # the hidden files that are copied
    excluded: Sequence[str] = ()
    copied_root: str | None = None  # of a local source, whose files those two lists filter as well
    generated: dict[str, Generated | None] = field(default_factory=dict)  # None for a file that is removed

    def kind(self, path: str) -> EntryKind | None:
        if path in self.generated:
            return "file" if self.generated[path] else None
        if self.surroundings.hold(path):
            kind = self.surroundings.kind(path)
        else:
            snapshot, inner = self.holder(path)
            kind = None if self._is_left_out(path) else snapshot.tree.kind(inner)
        return kind or ("folder" if self._generated_in(path) else None)

    def names(self, folder: str) -> list[str]:
        snapshot, inner = self.holder(folder)
        if self._in_repository(folder):
            return snapshot.tree.names(inner)
        found = self._generated_in(folder)
        if self.surroundings.hold(folder) and self.kind(folder) == "folder":
            found |= self.surroundings.names(folder)
        elif self.module.snapshot.tree.kind(folder) == "folder":
            names = self.module.snapshot.tree.names(folder)
            found.update(name for name in names if not self._is_left_out(_join(folder, name)))
        elif self.kind(folder) != "folder":
            raise InputError("Cannot be read: no such folder", file=snapshot.shown(inner))
        if (own := self._copied_from(folder)) and self.repository.kind(own) == "folder":
            found.update(
                name for name in self.repository.names(own) if self._copied_from(_join(folder, name))
            )
        return sorted(name for name in found if self.generated.get(_join(folder, name), True))

    def read(self, path: str) -> bytes:
        if generated := self.generated.get(path):
            if isinstance(generated.content, GateError):
                raise generated.content.replaced()
            return generated.content
        snapshot, inner = self.holder(path)
        if self._is_left_out(path):
            hint = "Take it out of exclude_from_copy or, if it is hidden, add it to include_in_copy."
            raise InputError("Cannot be read: it is not copied", hint, snapshot.shown(inner))
        return snapshot.read(inner)

    def resolve(self, path: str) -> str:
        """Copying turns a link into what it leads to. Only a remote source keeps its links."""
        is_copy = self.copied_root is not None or self._in_repository(path)
        return path if is_copy else self.module.snapshot.tree.resolve(path)

    def holds_code(self, path: str) -> bool:
        """A file that is only generated, such as a provider's, does not make a folder a module."""
        tree = generated.tree if (generated := self.generated.get(path)) else None
        return not isinstance(tree, Body) or any(
            each.type not in ("terraform", "provider") for each in tree.blocks
        )

    def holder(self, path: str) -> tuple[Snapshot, str]:
        """Where a file that is not generated comes from."""
        if inner := self._in_repository(path) or self.surroundings.moved(path):
            return self.repository.snapshot, inner
        own = self._copied_from(path)
        kind = own and self.repository.kind(own)
        if own and (kind == "file" or (kind and not self.module.snapshot.tree.kind(path))):
            return self.repository.snapshot, own
        return self.module.snapshot, path

    def _in_repository(self, path: str) -> str | None:
        first, _, rest = path.partition("/")
        return (rest or ".") if first == _REPOSITORY else None

    def _copied_from(self, path: str) -> str | None:
        """The place in the unit's folder from which Terragrunt would copy something to this path."""
        below = _below(self.module.path, path)
        own = below and _join(self.unit, below)
        return own if below and own and self._is_copied(below, partial(self.repository.kind, own)) else None

    def _is_left_out(self, path: str) -> bool:
        """Whether the source's file at this path is not copied, and none of the unit's takes its place."""
        if self.copied_root is None or self._in_repository(path):
            return False
        below = _below(self.copied_root, path)
        if below is None or self._is_copied(below, partial(self.module.snapshot.tree.kind, path)):
            return False
        own = self._copied_from(path)
        return not (own and self.repository.kind(own))

    def _is_copied(self, below: str, kind: Callable[[], EntryKind | None]) -> bool:
        """A hidden folder counts once any pattern could name a file in it. Each file is then judged alone."""
        steps = [] if below == "." else below.split("/")
        places = list(accumulate(steps, "{}/{}".format))
        is_hidden = any(step.startswith(".") and step != _LOCK_FILE for step in steps)
        if _matches(places, self.excluded):
            return False
        return not is_hidden or _matches(places, self.included) or bool(self.included and kind() == "folder")

    def _generated_in(self, folder: str) -> set[str]:
        ways = (way(folder, path).partition("/")[0] for path, file in self.generated.items() if file)
        return set(ways) - {".", ".."}


@dataclass(eq=False)
class WorkingCopy(Assembled):
    """Reports show each file where it came from."""

    files: WorkingTree = field(kw_only=True)

    @classmethod
    def of(cls, files: WorkingTree) -> "WorkingCopy":
        return cls(files.repository.snapshot.name, "directory", files, files.module.path, files=files)

    def read(self, path: str) -> bytes:
        """The snapshots below keep what is read. This one must not, since files are generated over others."""
        return self.tree.read(path)

    def shown(self, path: str) -> str:
        if generated := self.files.generated.get(path):
            return generated.origin
        try:
            snapshot, inner = self.files.holder(path)
        except InputError:
            snapshot, inner = self.files.module.snapshot, path
        return snapshot.shown(inner)

    def place_of(self, absolute: str) -> str | None:
        path = self.files.repository.place_of(absolute)
        return None if path is None or path.partition("/")[0] == ".." else _join(_REPOSITORY, path)

    def generated(self, path: str) -> Body | Expression | None:
        generated = self.files.generated.get(path)
        return generated.tree if generated else None


def _join(folder: str, name: str) -> str:
    return posixpath.normpath(f"{folder}/{name}")


def _below(folder: str, path: str) -> str | None:
    below = way(folder, path)
    return None if ".." in (path.partition("/")[0], below.partition("/")[0]) else below


def _alternatives(pattern: str) -> list[str]:
    """`{a,b}.tf` is `a.tf` and `b.tf`."""
    patterns, done = [pattern], []
    while patterns:
        check_deadline()
        if group := _BRACES.search(each := patterns.pop()):
            patterns += (each[: group.start()] + one + each[group.end() :] for one in group[1].split(","))
        else:
            done.append(posixpath.normpath(each))
    return done


def _matches(places: list[str], patterns: Sequence[str]) -> bool:
    """Whether a pattern names the path or a folder that holds it. One without a `*` is a plain name."""
    for pattern in (each for written in patterns for each in _alternatives(written)):
        glob = compile_pattern(_GLOB_PARTS.sub(_as_regex, pattern)).compiled if "*" in pattern else None
        if any(
            glob.fullmatch(place.encode(errors="replace")) if glob else place == pattern for place in places
        ):
            return True
    return False


def _as_regex(part: re.Match[str]) -> str:
    """Only `**/` spans folders. `?` is itself, and a class is negated by `^`, not by `!`."""
    if part["folders"]:
        return "(?:.*/)?"
    return "[^/]*" if part["stars"] else part["choice"] or re.escape(part[0])
