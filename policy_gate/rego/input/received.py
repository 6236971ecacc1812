"""Arguments as their receiver gets them: tags with the provider's defaults, and a module's converted."""

from collections.abc import Set
from dataclasses import replace

from policy_gate.model.stack import Entity, Hole, Json, Stack
from policy_gate.rego.reads.readset import ReadSet

TAGS, _DEFAULTS = "tags", "default_tags"
_ARGUMENTS = "arguments"
_OF_EVERY_CALL = {_ARGUMENTS, "source", "version", "unknown"}


def changed_on_receipt(stack: Stack, reads: ReadSet) -> frozenset[str]:
    """The arguments that the rule names and that a receiver changes. A plan has merged its tags."""
    found = set[str]()
    if stack.plan is None and _names_tags(reads) and any(map(_has_defaults, stack.entities.values())):
        found.add(TAGS)
    of_calls = (pattern[2:] for pattern, _ in reads.shapes if pattern[:1] in (("modules",), ("module",)))
    if named := {key for rest in of_calls for key in rest if isinstance(key, str)} - _OF_EVERY_CALL:
        found.update(name for each in stack.entities.values() for name in _converted(stack, each, named)[0])
    return frozenset(found)


def _names_tags(reads: ReadSet) -> bool:
    """As a key, or in a constant that it gives to a built-in such as `object.subset` or `json.filter`."""
    return TAGS in reads.keys or any(TAGS in name.split("/") for name in reads.names)


def as_received(stack: Stack, names: frozenset[str]) -> Stack:
    entities = dict(stack.entities)
    for address, entity in stack.entities.items():
        provider = stack.entities.get(entity.provider)
        if TAGS in names and entity.section == "resources" and provider and _has_defaults(provider):
            entities[address] = _with_defaults(entity, provider)
        elif (converted := _converted(stack, entity, names))[0]:
            entities[address] = _with_arguments(entity, *converted)
    return replace(stack, entities=entities)


def _converted(stack: Stack, entity: Entity, names: Set[str]) -> tuple[dict[str, Json], list[Hole]]:
    is_call = entity.section == "modules"
    return stack.extras.converted_arguments(entity, names) if stack.extras and is_call else ({}, [])


def _with_arguments(call: Entity, arguments: dict[str, Json], holes: list[Hole]) -> Entity:
    """A conversion may drop an unknown attribute, or move an unknown item."""
    replaced = {(_ARGUMENTS, name) for name in arguments}
    return replace(
        call,
        values={**call.values, _ARGUMENTS: call.values[_ARGUMENTS] | arguments},
        holes=[
            *(hole for hole in call.holes if hole.path[:2] not in replaced),
            *(hole._replace(path=(_ARGUMENTS, *hole.path)) for hole in holes),
        ],
    )


def _has_defaults(entity: Entity) -> bool:
    is_unknown = any(hole.path[:1] == (_DEFAULTS,) for hole in entity.holes)
    return entity.section == "providers" and (is_unknown or isinstance(entity.values.get(_DEFAULTS), dict))


def _with_defaults(entity: Entity, provider: Entity) -> Entity:
    own = entity.values.get(TAGS) or {}
    schema = entity.schema
    takes_tags = TAGS in entity.values or (
        schema and TAGS in schema.null_if_omitted | schema.chosen_if_omitted
    )
    if not (takes_tags and isinstance(own, dict)) or any(hole.path == (TAGS,) for hole in entity.holes):
        return entity
    keys = {*own, *(hole.path[1] for hole in entity.holes if hole.path[:1] == (TAGS,))}
    holes = [
        hole._replace(path=(TAGS, *hole.path[1:]), linked=False)
        for hole in provider.holes
        if hole.path[:1] == (_DEFAULTS,) and keys.isdisjoint(hole.path[1:2])
    ]
    defaults = {key: each for key, each in (provider.values.get(_DEFAULTS) or {}).items() if key not in keys}
    values = {**entity.values, TAGS: defaults | own}
    if any(hole.path == (TAGS,) for hole in holes):
        del values[TAGS]
    left = entity.left_to_provider - {TAGS}
    return replace(entity, values=values, holes=[*entity.holes, *holes], left_to_provider=left)
