"""Which files make up a module, and their syntax trees."""

import posixpath
import threading
from abc import ABC, abstractmethod
from collections import OrderedDict
from typing import NamedTuple

from policy_gate.hcl.json import parse_json
from policy_gate.hcl.native import parse_body
from policy_gate.hcl.syntax import Body, Expression
from policy_gate.limits import MIB, active_limits
from policy_gate.model.snapshot import Snapshot, is_template_name
from policy_gate.source import SourceFile, Span, decode_text

_TOFU_TWINS = {".tf": ".tofu", ".tf.json": ".tofu.json"}
_CACHED_SOURCE_BYTES = 4 * MIB  # the trees take some fifty times as much


class Folder(NamedTuple):
    """Where a module's code lies."""

    snapshot: Snapshot
    path: str

    def join(self, relative: str) -> str:
        return posixpath.normpath(posixpath.join(self.path, relative))


class Assembled(Snapshot, ABC):
    """Files that another program puts together before it starts Terraform."""

    called_at: Span | None = None  # where that program's file names the root module

    @abstractmethod
    def generated(self, path: str) -> Body | Expression | None:
        """The tree of a file that the program writes, with its places in the file that describes it."""


def generated_tree(snapshot: Snapshot, path: str) -> Body | Expression | None:
    return snapshot.generated(path) if isinstance(snapshot, Assembled) else None


def template_paths(folder: Folder) -> list[str]:
    """The templates of a folder in name order. `x.tofu` takes the place of `x.tf`."""
    tree = folder.snapshot.tree
    names = [
        name
        for name in tree.names(folder.path)
        if is_template_name(name) and tree.kind(folder.join(name)) != "folder"
    ]
    present = set(names)
    return [folder.join(name) for name in names if tofu_twin(name) not in present]


def root_template_paths(snapshot: Snapshot) -> list[str]:
    return [snapshot.file] if snapshot.file else template_paths(Folder(snapshot, snapshot.root))


def tofu_twin(name: str) -> str | None:
    for suffix, twin in _TOFU_TWINS.items():
        if name.endswith(suffix):
            return name.removesuffix(suffix) + twin
    return None


def changes_terraforms_reading(snapshot: Snapshot, path: str) -> bool:
    """Whether this is a `.tofu` file that replaces or overrides what Terraform would deploy."""
    for suffix, twin in _TOFU_TWINS.items():
        if path.endswith(twin):
            return is_override(path) or snapshot.tree.kind(path.removesuffix(twin) + suffix) == "file"
    return False


def is_override(path: str) -> bool:
    stem = posixpath.basename(path).removesuffix(".json").rpartition(".")[0]
    return stem == "override" or stem.endswith("_override")


def parse(file: SourceFile) -> Body | Expression:
    """A native body, or the raw tree of a JSON file."""
    return parse_json(file) if file.path.lower().endswith(".json") else parse_body(file)


class _ParsedFiles:
    """The trees used last, so that stacks and requests that share a module parse it once."""

    def __init__(self) -> None:
        self._trees: OrderedDict[tuple[str, bytes, int], Body | Expression] = OrderedDict()
        self._bytes = 0
        self._read_once: set[tuple[str, bytes, int]] = set()
        self._dropped: set[int] = set()  # hashes of keys. One that comes back is shared after all
        self._lock = threading.Lock()

    def get(self, shown: str, data: bytes, sources: dict[str, SourceFile]) -> Body | Expression:
        key = (shown, data, active_limits().nesting)
        # Never waiting keeps a child safe that was forked while another thread held the lock.
        tree = None
        if self._lock.acquire(blocking=False):
            if (tree := self._trees.get(key)) is not None:
                self._trees.move_to_end(key)
                self._read_once.discard(key)
            self._lock.release()
        if tree is not None:
            sources[shown] = tree.file
            return tree
        sources[shown] = SourceFile(shown, decode_text(data, shown))
        tree = parse(sources[shown])
        if _weight(key) <= _CACHED_SOURCE_BYTES and self._lock.acquire(blocking=False):
            self._keep(key, tree)
            self._lock.release()
        return tree

    def clear(self) -> None:
        if self._lock.acquire(blocking=False):
            for kept in (self._trees, self._read_once, self._dropped):
                kept.clear()
            self._bytes = 0
            self._lock.release()

    def drop_unshared(self) -> None:
        if self._lock.acquire(blocking=False):
            self._dropped.update(map(hash, self._read_once))
            for key in [*self._read_once]:
                self._drop(key)
            self._lock.release()

    def _keep(self, key: tuple[str, bytes, int], tree: Body | Expression) -> None:
        if key not in self._trees:
            self._trees[key] = tree
            self._bytes += _weight(key)
            if hash(key) not in self._dropped:
                self._read_once.add(key)
        while self._bytes > _CACHED_SOURCE_BYTES:
            self._drop(next(iter(self._trees)))

    def _drop(self, key: tuple[str, bytes, int]) -> None:
        del self._trees[key]
        self._read_once.discard(key)
        self._bytes -= _weight(key)


def _weight(key: tuple[str, bytes, int]) -> int:
    return len(key[0]) + len(key[1])


_parsed = _ParsedFiles()


def forget_parsed_files() -> None:
    _parsed.clear()


def forget_unshared_files() -> None:
    """For the end of one stack of many. No other is likely to read its own files."""
    _parsed.drop_unshared()


def read_template(snapshot: Snapshot, path: str, sources: dict[str, SourceFile]) -> Body | Expression:
    """The tree of a file, whose text goes into `sources` even if it does not parse."""
    return generated_tree(snapshot, path) or _parsed.get(snapshot.shown(path), snapshot.read(path), sources)
