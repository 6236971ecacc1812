"""Lists of nested blocks that a rule takes for one block, as in `logging.target_bucket`. It finds nothing."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

from policy_gate.model.stack import AttributePath, Entity, Json, Schema
from policy_gate.rego.input.patterns import Cursor
from policy_gate.rego.reads.readset import Read
from policy_gate.rego.reads.shape import TYPE_AT, TYPED_SECTIONS
from policy_gate.rego.reads.terms import LENSES

_MAPS = ("tags", "labels", "metadata")
_Misread: TypeAlias = tuple[AttributePath, dict[str, list[Read]]]  # the list, and those reads by rule


def misread_blocks(
    entity: Entity, body: Json, cursor: Cursor, path: AttributePath = ()
) -> Iterator[_Misread]:
    """`body` is the entity's values as they are sent."""
    for name, items in body.items() if isinstance(body, dict) else ():
        if type(items) is not list or not any(isinstance(item, dict) for item in items):
            continue
        inner, here = cursor.step(name), (*path, name)
        if inner.named and (by_rule := _by_name(inner, is_block=_is_block(entity.schema, here))):
            yield here, by_rule
        for index, item in enumerate(items):
            yield from misread_blocks(entity, item, inner.step(index), (*here, index))


def _is_block(schema: Schema | None, path: AttributePath) -> bool:
    for name in path[::2]:
        schema = schema.listed_blocks.get(str(name)) if schema else None
    return schema is not None


@lru_cache(maxsize=256)  # the instances of a type share a cursor
def _by_name(cursor: Cursor, *, is_block: bool) -> dict[str, list[Read]]:
    """A rule that also goes through the list is ready for either form."""
    at, found, ready = len(cursor.path), defaultdict(list), set()
    for rule, read in cursor.readers:
        if len(read.pattern) <= at or read.pattern[at - 1] is None or read.pattern[at] in LENSES:
            continue
        # A rule for every type may mean a map, as `tags` is, that this one type has as a list.
        is_meant = is_block or (read.pattern[0] in TYPED_SECTIONS and read.pattern[TYPE_AT] is not None)
        if not isinstance(read.pattern[at], str):
            ready.update([rule] if len(read.pattern) > at + 1 else [])
        elif is_meant or read.pattern[at - 1] not in _MAPS:
            found[rule].append(read)
    return {rule: reads for rule, reads in found.items() if rule not in ready}
