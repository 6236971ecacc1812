"""The patterns of many rules as one automaton, so that a path is followed once for all of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from policy_gate.model.stack import AttributePath, Json
from policy_gate.rego.reads.readset import Read, ReadSet
from policy_gate.rego.reads.shape import Key
from policy_gate.rego.reads.state import Depth

Reader: TypeAlias = tuple[str, Read]  # with the rule's id


@dataclass(eq=False, slots=True)
class _Node:
    children: "dict[Key | None, _Node]" = field(default_factory=dict)
    ending: list[Reader] = field(default_factory=list)


class Cursor:
    """A place in the input, and the reads that reach it."""

    def __init__(self, nodes: list[_Node], covering: list[Reader]) -> None:
        self._nodes = nodes
        self._covering = covering  # reads of the whole of something around this place
        self._steps: dict[Key | None, Cursor] = {}
        self._whole = covering + [one for node in nodes for one in node.ending if one[1].depth >= Depth.SET]
        self.named = {key for node in nodes for key in node.children if key is not None}
        self.is_whole = bool(self._whole)
        self.is_read = self.is_whole or bool(nodes)
        self.reads_any_key = self.is_whole or any(None in node.children for node in nodes)

    @classmethod
    def at_root(cls, reads: Mapping[str, ReadSet]) -> "Cursor":
        root = _Node()
        for rule, read_set in reads.items():
            for read in read_set.reads:
                node = root
                for key in read.pattern:
                    if key not in node.children:
                        node.children[key] = _Node()
                    node = node.children[key]
                node.ending.append((rule, read))
        return cls([root], [])

    def step(self, key: Key) -> "Cursor":
        name = key if key in self.named else None
        if (cursor := self._steps.get(name)) is None:
            nodes = [
                node.children[one] for node in self._nodes for one in {name, None} if one in node.children
            ]
            cursor = self._steps[name] = Cursor(nodes, self._whole)
        return cursor

    def follow(self, path: AttributePath) -> "Cursor":
        cursor = self
        for key in path:
            cursor = cursor.step(key)
        return cursor

    @cached_property
    def readers(self) -> list[Reader]:
        """The reads that end here or further in, and those of the whole of something around this place."""
        found = list(self._covering)
        pending = list(self._nodes)
        while pending:
            node = pending.pop()
            found += node.ending
            pending += node.children.values()
        return found

    @cached_property
    def shallow_readers(self) -> list[Reader]:
        """The reads that end here without looking inside."""
        return [one for node in self._nodes for one in node.ending if one[1].depth < Depth.SET]

    @cached_property
    def is_read_as_list(self) -> bool:
        """Whether something counts, iterates over or indexes what is here."""
        return any(not isinstance(key, str) for node in self._nodes for key in node.children)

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
