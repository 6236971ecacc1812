"""The patterns of many rules as one automaton, so that a path is followed once for all of them."""

from collections.abc import Mapping
from functools import cached_property
from typing import TypeAlias
from weakref import WeakKeyDictionary

from policy_gate.model.stack import AttributePath, Json
from policy_gate.rego.reads.readset import Read, ReadSet
from policy_gate.rego.reads.shape import Key, Pattern
from policy_gate.rego.reads.state import Depth

Reader: TypeAlias = tuple[str, Read]  # with the rule's id


class _Node:
    """The reads of one rule whose patterns begin alike. It branches only once a path gets that far."""

    def __init__(self, readers: list[Reader], length: int) -> None:
        self.readers = readers
        self._length = length
        self.ending = [one for one in readers if len(one[1].pattern) == length]
        self._further: dict[Key | None, list[Reader]] = {}
        for one in readers:
            if len(one[1].pattern) > length:
                self._further.setdefault(one[1].pattern[length], []).append(one)
        self.keys = self._further.keys()
        self._children: dict[Key | None, _Node] = {}

    def child(self, key: Key | None) -> "_Node":
        if key not in self._children:
            self._children[key] = _Node(self._further[key], self._length + 1)
        return self._children[key]


# By rule. Weak, or a service would keep the read sets of every policy set that it has replaced.
_roots: WeakKeyDictionary[ReadSet, dict[str, _Node]] = WeakKeyDictionary()


def _root_of(rule: str, read_set: ReadSet) -> _Node:
    known = _roots.setdefault(read_set, {})
    if rule not in known:
        known[rule] = _Node([(rule, read) for read in read_set.reads], 0)
    return known[rule]


class Cursor:
    """A place in the input, and the reads that reach it."""

    def __init__(self, path: Pattern, nodes: list[_Node], covering: list[Reader]) -> None:
        self.path = path  # with None for each key that no read names
        self._nodes = nodes
        self._covering = covering  # reads of the whole of something around this place
        self._steps: dict[Key | None, Cursor] = {}
        self._whole = covering + [one for node in nodes for one in node.ending if one[1].depth >= Depth.SET]
        self.named = {key for node in nodes for key in node.keys if key is not None}
        self.is_whole = bool(self._whole)
        self.is_read = self.is_whole or bool(nodes)
        self.reads_any_key = self.is_whole or any(None in node.keys for node in nodes)

    @classmethod
    def at_root(cls, reads: Mapping[str, ReadSet]) -> "Cursor":
        return cls((), [_root_of(rule, read_set) for rule, read_set in reads.items()], [])

    def step(self, key: Key) -> "Cursor":
        name = key if key in self.named else None
        if (cursor := self._steps.get(name)) is None:
            keys = (None,) if name is None else (name, None)
            nodes = [node.child(one) for node in self._nodes for one in keys if one in node.keys]
            cursor = self._steps[name] = Cursor((*self.path, name), nodes, self._whole)
        return cursor

    def follow(self, path: AttributePath) -> "Cursor":
        cursor = self
        for key in path:
            cursor = cursor.step(key)
        return cursor

    @cached_property
    def readers(self) -> list[Reader]:
        """The reads that end here or further in, and those of the whole of something around this place."""
        return [*self._covering, *(one for node in self._nodes for one in node.readers)]

    @cached_property
    def shallow_readers(self) -> list[Reader]:
        """The reads that end here without looking inside."""
        return [one for node in self._nodes for one in node.ending if one[1].depth < Depth.SET]

    @cached_property
    def is_read_as_list(self) -> bool:
        """Whether something counts, iterates over or indexes what is here."""
        return any(not isinstance(key, str) for node in self._nodes for key in node.keys)

    def prune(self, value: Json) -> Json:
        """The value without what nothing reads. Types, and the length of arrays, stay as they are."""
        if self.is_whole:
            return value
        if type(value) is dict:
            if self.reads_any_key:
                return {key: self.step(key).prune(item) for key, item in value.items()}
            return {key: self.step(key).prune(item) for key, item in value.items() if key in self.named}
        if type(value) is list:
            return [self.step(index).prune(item) for index, item in enumerate(value)]
        return value
