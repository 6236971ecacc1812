"""Nested blocks that JSON syntax writes as one object. Only provider facts tell such a block from a map.

Without them the rule is believed: if it reads `ingress[_].port` and the object itself has a `port`, the rule
is run again with the object in a list.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from policy_gate.model.stack import AttributePath, Entity, Json, Stack
from policy_gate.rego.reads.readset import ReadSet
from policy_gate.rego.reads.shape import LINKED_SECTIONS


class BlockRead(NamedTuple):
    block: str
    argument: str


def lone_blocks(stack: Stack, reads: ReadSet) -> frozenset[BlockRead]:
    """The rule's reads of a list of blocks that meet a lone object."""
    if stack.plan is not None or not any(name.endswith(".json") for name in stack.sources):
        return frozenset()
    sought = {
        BlockRead(block, argument)
        for pattern, _ in reads.shapes
        for block, index, argument in zip(pattern[1:], pattern[2:], pattern[3:], strict=False)
        if isinstance(block, str) and not isinstance(index, str) and isinstance(argument, str)
    }
    entities = stack.entities.values() if sought else ()
    return frozenset(read for one in entities for _, read in _met(one, frozenset(sought)))


def with_lists(stack: Stack, reads: frozenset[BlockRead]) -> Stack:
    return replace(stack, entities={key: _listed(one, reads) for key, one in stack.entities.items()})


def _listed(entity: Entity, reads: frozenset[BlockRead]) -> Entity:
    if not (blocks := {path for path, _ in _met(entity, reads)}):
        return entity

    def wrapped(value: Json, path: AttributePath) -> Json:
        if isinstance(value, list):
            return [wrapped(item, (*path, at)) for at, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        body = {key: wrapped(item, (*path, key)) for key, item in value.items()}
        return [body] if path in blocks else body

    def moved(path: AttributePath) -> AttributePath:
        steps = ((key, 0) if path[: at + 1] in blocks else (key,) for at, key in enumerate(path))
        return tuple(key for step in steps for key in step)

    return replace(
        entity,
        values=wrapped(entity.values, ()),
        holes=[hole._replace(path=moved(hole.path)) for hole in entity.holes],
        sensitive=list(map(moved, entity.sensitive)),
    )


def _met(entity: Entity, reads: frozenset[BlockRead]) -> Iterator[tuple[AttributePath, BlockRead]]:
    if entity.schema is not None or entity.section not in (*LINKED_SECTIONS, "providers"):
        return
    unknown = {hole.path for hole in entity.holes}
    for path, body in _objects(entity.values, ()):
        for read in reads:
            # A map of objects is rightly read in the same way, but has the argument one level down.
            has_argument = read.argument in body or (*path, read.argument) in unknown
            if path[-1:] == (read.block,) and (has_argument or not body):
                yield path, read


def _objects(value: Json, path: AttributePath) -> Iterator[tuple[AttributePath, dict[str, Json]]]:
    if isinstance(value, dict):
        yield path, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _objects(item, (*path, key))
