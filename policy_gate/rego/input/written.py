"""A block as it is written: without the provider's defaults, and before its values are converted.

That is all that conftest and a plan's `configuration` show, so a rule for them is run on this form too.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from policy_gate.model.stack import INSTANCE_KEY, AttributePath, Entity, Json, Stack, names_of
from policy_gate.rego.input.uncertain import Overlay
from policy_gate.rego.input.untyped import converted, uses_in
from policy_gate.rego.reads.readset import Read, ReadSet
from policy_gate.rego.reads.shape import BLOCK_DEPTHS, LINKED_SECTIONS, Pattern
from policy_gate.rego.reads.sought import holds_expressions
from policy_gate.rego.reads.state import Depth

Names: TypeAlias = tuple[str, ...]  # a path without list indices
_Differences: TypeAlias = dict[AttributePath, Json]  # what is written there, or None

_known: WeakKeyDictionary[Stack, dict[str, _Differences]] = WeakKeyDictionary()


class Argument(NamedTuple):
    """One that a rule's answer can rest on."""

    names: Names
    is_whole: bool  # with all that is within it

    def covers(self, names: Names) -> bool:
        return set(self.names) <= set(names) and (self.is_whole or self.names[-1:] == names[-1:])


def arguments_tested(reads: ReadSet, *, has_bare_blocks: bool) -> frozenset[Argument]:
    """Not those that are only quoted, or a finding would be reported in two wordings."""
    found = set()
    for pattern, depth in reads.shapes:
        if depth is not Depth.MESSAGE and (inner := _within_block(pattern)) is not None:
            lists_keys = inner[-1:] == (None,) and (has_bare_blocks or len(inner) > 1)
            names = tuple(key for key in inner if isinstance(key, str) and key != "constant_value")
            if (is_whole := lists_keys or depth >= Depth.SET) or names:
                found.add(Argument(names, is_whole))
    return frozenset(found)


def _within_block(pattern: Pattern) -> Pattern | None:
    if pattern[:1] == ("configuration",):
        if "expressions" in pattern:  # they are never in a list, so no index comes first
            return (0, *pattern[pattern.index("expressions") + 1 :])
        return () if holds_expressions(pattern) else None
    if pattern[:1] in (("resource",), ("data",), ("provider",), ("variable",), ("output",)):
        return pattern[BLOCK_DEPTHS[str(pattern[0])] :]
    return None


def differing(
    stack: Stack, tested: frozenset[Argument], reads: ReadSet, parameters: Json
) -> frozenset[Names]:
    """The arguments to show as written, each after its type."""
    found = {
        (entity.type, entity.written_type, names_of(path), written)
        for entity in stack.entities.values()
        for path, written in _differences_of(stack, entity).items()
    }
    return frozenset(
        (type, *names)
        for type, old_type, names, written in found
        if any(one.covers(names) for one in tested)
        and (written is None or not _stays_converted(reads, (type, old_type), names, written, parameters))
    )


def _stays_converted(reads: ReadSet, types: Names, names: Names, written: Json, parameters: Json) -> bool:
    """It does if a body that reads the type expects it so, and none expects it as written."""
    bodies = [uses for uses in uses_in(reads).values() if any(_may_read(one, types) for one in uses.reads)]
    return any(uses.mistakes(written, names, parameters) for uses in bodies) and not any(
        uses.mistakes(converted(written), names, parameters) for uses in bodies
    )


def _may_read(read: Read, types: Names) -> bool:
    if read.depth is Depth.PRESENT or _within_block(read.pattern) is None:
        return False
    return read.pattern[0] not in ("resource", "data") or all(
        key in (None, *types) for key in read.pattern[1:2]
    )


def as_written(stack: Stack, entity: Entity, arguments: frozenset[Names]) -> Entity:
    if not arguments:
        return entity
    values = Overlay(entity.values)
    for path, written in _differences_of(stack, entity).items():
        if (entity.type, *names_of(path)) in arguments:
            values.put(path, written)
            if written is None:
                del values.get(path[:-1])[path[-1]]
    return replace(entity, values=values.document)


def _differences_of(stack: Stack, entity: Entity) -> _Differences:
    known = _known.setdefault(stack, {})
    if entity.address not in known:
        written = stack.extras.as_written(entity) if stack.extras else _as_configured(stack, entity)
        known[entity.address] = dict(_differences(entity.values, written, ()))
    return known[entity.address]


def _differences(value: Json, written: Json, path: AttributePath) -> Iterator[tuple[AttributePath, Json]]:
    if value is written:
        return
    if isinstance(value, dict) and isinstance(written, dict):
        for name, item in value.items():
            if name in written:
                yield from _differences(item, written[name], (*path, name))
            else:
                yield (*path, name), None
    elif isinstance(value, list):
        items = written if isinstance(written, list) else [written]
        by_text = {_text(one): one for one in items if _is_scalar(one)}  # a set has its own order
        for index, (item, beside) in enumerate(zip(value, items, strict=False)):
            yield from _differences(
                item, by_text.get(_text(item)) if _is_scalar(item) else beside, (*path, index)
            )
    elif _is_scalar(value) and _is_scalar(written) and isinstance(value, str) != isinstance(written, str):
        yield path, written


def _is_scalar(value: Json) -> bool:
    return isinstance(value, str | int | float)


def _text(scalar: Json) -> str:
    return str(scalar).lower() if isinstance(scalar, bool) else str(scalar)


def _as_configured(stack: Stack, entity: Entity) -> Json:
    """What a plan's `configuration` tells of a resource, if the plan has one."""
    if entity.section not in LINKED_SECTIONS:
        return entity.values
    try:
        module = (stack.plan or {})["configuration"]["root_module"]
        for name in INSTANCE_KEY.sub("", entity.module).split(".")[1::2]:
            module = module["module_calls"][name]["module"]
        address = INSTANCE_KEY.sub("", entity.address[len(entity.module) :]).lstrip(".")
        declared = next(one for one in module["resources"] if one["address"] == address)
        return _configured(entity.values, declared.get("expressions", {}))
    except (LookupError, TypeError, AttributeError, StopIteration):
        return entity.values


def _configured(value: Json, expression: Json) -> Json:
    if isinstance(expression, list) and isinstance(value, list) and len(value) == len(expression) == 1:
        return [_configured(value[0], expression[0])]  # several blocks may be in another order
    if not isinstance(expression, dict) or "references" in expression:
        return value
    if not isinstance(value, dict) or "constant_value" in expression:
        return expression.get("constant_value", value)
    # A `dynamic` block is not among the expressions, so a collection stays even without one.
    return {
        name: _configured(item, expression[name]) if expression.get(name) else item
        for name, item in value.items()
        if name in expression or not _is_scalar(item)
    }
