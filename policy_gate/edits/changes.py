"""Changes to a file's syntax, before they are spelt out as text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

from policy_gate.hcl import syntax
from policy_gate.hcl.json import parse_json
from policy_gate.hcl.walk import walk
from policy_gate.source import SourceFile


class Code(NamedTuple):
    """Text that is written as it is, such as a reference."""

    text: str


class Blocks(NamedTuple):
    """The bodies of nested blocks, where a mapping would be an object."""

    bodies: list[dict[str, Any]]


Content: TypeAlias = Any  # JSON, with `Code` and `Blocks` among it


class Entry(NamedTuple):
    name: str
    start: int
    end: int
    kind: Literal["argument", "block", "dynamic"] = "argument"


@dataclass(frozen=True)
class Container:
    """A block, an object, or the top of a variable file."""

    node: syntax.Block | syntax.ObjectOf | syntax.Body

    @cached_property
    def entries(self) -> list[Entry]:
        node = self.node
        if isinstance(node, syntax.ObjectOf):
            return [
                Entry(str(key.value) if type(key) is syntax.Literal else "", key.start, value.end)
                for key, value in node.items
            ]
        body = node.body if isinstance(node, syntax.Block) else node
        items: list[syntax.Attribute | syntax.Block] = [*body.attributes.values(), *body.blocks]
        # An override file may have supplied some.
        own = (item for item in items if item.file is node.file and node.start <= item.start < node.end)
        return sorted(map(_entry, own), key=lambda entry: entry.start)


def _entry(item: syntax.Attribute | syntax.Block) -> Entry:
    if isinstance(item, syntax.Attribute):
        return Entry(item.name, item.start, item.end)
    if item.type == "dynamic" and item.labels:
        return Entry(item.labels[0], item.start, item.end, "dynamic")
    return Entry(item.type, item.start, item.end, "block")


@dataclass(frozen=True)
class Change:
    """Two stacks that want the same of the same file make equal changes.

    replace: `value` takes the place of the range.
    insert:  `value` goes under `names` in the container, whose range this is.
    remove:  the container's entry at the range goes.
    append:  a resource, with `names` as its labels, follows the block at the range.
    """

    kind: Literal["replace", "insert", "remove", "append"]
    file: SourceFile = field(compare=False)
    start: int
    end: int
    names: tuple[str, ...] = ()
    value: Content = field(default=None, compare=False)
    container: Container | None = field(default=None, compare=False)
    spelling: str = field(init=False)  # of the value, which cannot be hashed

    def __post_init__(self) -> None:
        object.__setattr__(self, "spelling", repr(self.value))


class ConflictError(Exception):
    """These changes cannot be made together."""

    def __init__(self, changes: Iterable[Change]) -> None:
        self.changes = set(changes)


def merged(inserts: Sequence[Change], *, as_blocks: bool) -> dict[str, Content]:
    """What the inserts add to one container. Those that need the same new block share it."""
    top: dict[str, Content] = {}
    for position, change in enumerate(inserts):
        for other in inserts[:position]:
            if all(one == two for one, two in zip(change.names, other.names, strict=False)):
                raise ConflictError([change, other])
        inner = top
        for name in change.names[:-1]:
            made = inner.setdefault(name, Blocks([{}]) if as_blocks else {})
            inner = made.bodies[0] if as_blocks else made
        inner[change.names[-1]] = change.value
    return top


def is_json(file: SourceFile) -> bool:
    return file.path.lower().endswith(".json")


def is_data(file: SourceFile) -> bool:
    return is_json(file) or file.path.lower().endswith((".yaml", ".yml"))


@lru_cache(maxsize=16)
def json_values(file: SourceFile) -> dict[int, syntax.Expression]:
    """Each JSON value by its start. What lies within a string is none."""
    return {node.start: node for node in walk(parse_json(file))}
