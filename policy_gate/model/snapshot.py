"""The files of one stack, frozen as they are first read, so that the digest covers what was checked."""

import hashlib
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from policy_gate.errors import InputError
from policy_gate.model.origin import RegionEvidence
from policy_gate.values.function import NoExactAnswerError

EntryKind = Literal["file", "folder"]

TEMPLATE_SUFFIXES = (".tf", ".tf.json", ".tofu", ".tofu.json")
UNIT_FILES = ("terragrunt.hcl.json", "terragrunt.hcl")  # of a Terragrunt unit; the first that is there counts
STACK_FILE = "terragrunt.stack.hcl"
TERRAGRUNT_FILES = frozenset({*UNIT_FILES, STACK_FILE})
LFS_HINT = "Run `git lfs pull`. Neither `pr` nor a fetched module can use a file that is kept in LFS."

_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\r?\n(ext-.*\n)*oid \w+:\w+\r?\nsize \d+\s*")


class PointerError(InputError, NoExactAnswerError):
    """What a function makes of the file is unknown. To anything else, it cannot be read."""


def is_lfs_pointer(data: bytes) -> bool:
    return len(data) < 1024 and bool(_LFS_POINTER.fullmatch(data))


def require_content(data: bytes, shown: str) -> None:
    if is_lfs_pointer(data):
        raise PointerError("This is a Git LFS pointer, and not the file's content", LFS_HINT, shown)


def is_stacks_name(name: str) -> bool:
    """Whether it is a file of Terraform Stacks."""
    return name.endswith((".hcl", ".json")) and name.rpartition(".")[0].endswith(
        (".tfcomponent", ".tfdeploy", ".tfstack")
    )


def is_template_name(name: str) -> bool:
    return name.endswith(TEMPLATE_SUFFIXES) and not name.startswith(".")


class FileTree(Protocol):
    """Files under one boundary: a folder, a zip or a git commit.

    Paths are normalised, POSIX and relative to the boundary, which is ".". A path that leaves the
    boundary, by `..` or through a symbolic link, raises `InputError`.
    """

    def kind(self, path: str) -> EntryKind | None:
        """None if nothing is there."""

    def names(self, folder: str) -> list[str]:
        """The names in a folder, sorted."""

    def read(self, path: str) -> bytes:
        """Raises `InputError` or `LimitError`."""

    def resolve(self, path: str) -> str:
        """The path with every symbolic link followed."""


class ArchiveMember(NamedTuple):
    """A zip member as stored, before its name is tidied."""

    name: str
    size: int
    is_folder: bool


@dataclass(eq=False)
class Snapshot:
    name: str  # the stack's name in reports
    kind: Literal["directory", "file", "zip", "plan"]
    tree: FileTree
    root: str = "."  # the root module's folder in the tree
    file: str | None = None  # for "file" and "plan": its path in the tree, read in place of the root's
    shown_under: str = "."  # where reports place the tree's boundary
    packed: bytes | None = None  # for "zip": the archive itself
    members: tuple[ArchiveMember, ...] = ()
    region: RegionEvidence | None = None  # for a template from OBS
    _read: dict[str, bytes] = field(default_factory=dict, init=False, repr=False)

    def read(self, path: str) -> bytes:
        require_content(data := self.stored(path), self.shown(path))
        return data

    def stored(self, path: str) -> bytes:
        """Even if it only points to the content."""
        if path not in self._read:
            self._read[path] = self.tree.read(path)
        return self._read[path]

    def shown(self, path: str) -> str:
        """A path in the tree, as reports show it."""
        return posixpath.normpath(posixpath.join(self.shown_under, path))

    def place_of(self, absolute: str) -> str | None:
        """The path in the tree that an absolute path means. Only Terragrunt makes any that have one."""
        return None

    @property
    def is_terragrunt(self) -> bool:
        """Whether Terragrunt, and not Terraform, is what runs in the root folder."""
        return self.file is None and not TERRAGRUNT_FILES.isdisjoint(self.tree.names(self.root))

    @property
    def files_read(self) -> Mapping[str, bytes]:
        return self._read

    def sha256(self) -> str:
        """The digest of the zip or of a lone file; otherwise of the files read so far."""
        if self.packed is not None:
            return hashlib.sha256(self.packed).hexdigest()
        if self.file is not None and self._read.keys() == {self.file}:
            return hashlib.sha256(self._read[self.file]).hexdigest()
        return digest_of({posixpath.relpath(path, self.root): data for path, data in self._read.items()})


def digest_of(files: Mapping[str, bytes]) -> str:
    """The SHA-256 of what `sha256sum` prints for these files in sorted order."""
    listing = "".join(f"{hashlib.sha256(files[path]).hexdigest()}  {path}\n" for path in sorted(files))
    return hashlib.sha256(listing.encode("utf-8", "surrogateescape")).hexdigest()
