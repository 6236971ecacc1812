"""Keeps references from multiplying.

A collection made from 10,000 resources refers to them all, and so would each item taken out of it.
"""

from collections.abc import Hashable, Iterator

from policy_gate.values.marks import Mark, Marks, Reference
from policy_gate.values.value import ListValue, MapValue, Marked, Unknown, Value, unmark, with_marks

_FEW = 32


class Narrower:
    def __init__(self) -> None:
        self.configured: dict[str, dict[str, Value]] = {}  # each resource instance's values, by address
        self._indexes: dict[Marks, tuple[Marks, dict[Hashable, list[Mark]]]] = {}

    def for_item(self, marks: Marks, item: Value) -> Marks:
        """Of a collection's many references, those whose value shows in this item."""
        if len(marks) <= _FEW:
            return marks
        if marks not in self._indexes:
            self._indexes[marks] = self._index(marks)
        others, by_trait = self._indexes[marks]
        groups = (by_trait.get(trait, []) for trait in _traits(item))
        return others.union(*(group for group in groups if len(group) <= _FEW))

    def pushed_down(self, value: Value) -> Value:
        """The collection, with its many references moved to the items that they concern."""
        if type(value) is not Marked or len(value.marks) <= _FEW:
            return value
        whole, marks = value.value, value.marks
        if type(whole) is dict or type(whole) is MapValue:
            items = {key: with_marks(item, self.for_item(marks, item)) for key, item in whole.items()}
            whole = MapValue(items, whole.element_type) if type(whole) is MapValue else items
        elif type(whole) is tuple or type(whole) is ListValue:
            listed = tuple(with_marks(item, self.for_item(marks, item)) for item in whole)
            whole = ListValue(listed, whole.element_type) if type(whole) is ListValue else listed
        else:
            return value
        return with_marks(whole, self.for_item(marks, None))

    def _index(self, marks: Marks) -> tuple[Marks, dict[Hashable, list[Mark]]]:
        by_trait: dict[Hashable, list[Mark]] = {}
        others: set[Mark] = set()
        for mark in marks:
            if not isinstance(mark, Reference) or not mark.address:
                others.add(mark)
                continue
            values = _values_at(self.configured.get(mark.address, {}), mark.attribute.split("."))
            for trait in {trait for value in values for trait in _traits(value)}:
                by_trait.setdefault(trait, []).append(mark)
        return frozenset(others), by_trait


def _values_at(value: Value, names: list[str]) -> Iterator[Value]:
    """What the names lead to, in each of the blocks on the way."""
    value = unmark(value)[0]
    if not names or type(value) is Unknown:
        yield value
    elif isinstance(value, dict):
        yield from _values_at(value.get(names[0]), names[1:])
    elif isinstance(value, tuple):
        for block in value:
            yield from _values_at(block, names)


def _traits(value: Value, depth: int = 3) -> Iterator[Hashable]:
    """The strings in a value, and the causes of its unknowns."""
    value = unmark(value)[0]
    if type(value) is str:
        yield value
    elif type(value) is Unknown:
        yield from value.causes
    elif isinstance(value, tuple | dict) and depth:
        for item in value.values() if isinstance(value, dict) else value:
            yield from _traits(item, depth - 1)
