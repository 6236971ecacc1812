"""The stack in the shape that policies for conftest expect."""

from dataclasses import replace

from policy_gate.model.stack import Entity, Json, Schema, Stack
from policy_gate.rego.input.mounts import Mount, within
from policy_gate.rego.input.patterns import Cursor
from policy_gate.rego.reads.shape import META_ARGUMENTS

_SECTIONS = {
    "resource": "resources",
    "data": "data_sources",
    "provider": "providers",
    "variable": "variables",
    "module": "modules",
    "output": "outputs",
}


def conftest_view(view: str, stack: Stack, cursor: Cursor, mounts: list[Mount], *, is_bare: bool) -> Json:
    """Each block is in an array, unless the rule was written for a conftest from before that was so."""
    if view == "terraform":
        has_block = stack.settings or stack.plan is not None  # a plan does not tell
        return (stack.settings if is_bare else [_as_blocks(stack.settings)]) if has_block else None
    if view == "locals":
        return _locals(stack, cursor, mounts, is_bare)
    blocks: dict[str, Json] = {}
    for entity in stack.entities.values():
        if entity.section != _SECTIONS[view]:
            continue
        types = [entity.written_type or entity.type] if view in ("resource", "data") else []
        named = blocks.setdefault(types[0], {}) if types else blocks
        name = entity.name if types else entity.type or entity.name
        if is_bare:  # an object has room for one block of each name
            keys: tuple[str | int, ...] = (entity.address if name in named else name,)
        else:
            keys = (name, len(named.setdefault(name, [])))
        shown = _block(entity, stack, cursor.follow((*types, *keys)))
        body = _bare(shown.values, shown.schema) if is_bare else shown.values
        mounts.append(Mount(shown, (view, *types, *keys), within(body)))
        if is_bare:
            named[str(keys[0])] = body
        else:
            named[name].append(body)
    return blocks or None


def _block(entity: Entity, stack: Stack, cursor: Cursor) -> Entity:
    if entity.section == "modules":
        given: dict[str, Json] = {
            name: entity.values[name] for name in ("source", "version") if name in entity.values
        }
        holes = [
            hole._replace(path=hole.path[1:]) for hole in entity.holes if hole.path[:1] == ("arguments",)
        ]
        entity = replace(entity, values={**entity.values.get("arguments", {}), **given}, holes=holes)
    if stack.extras and (cursor.reads_any_key or not cursor.named.isdisjoint((*META_ARGUMENTS, "alias"))):
        return stack.extras.with_meta_arguments(entity)
    return entity


def _locals(stack: Stack, cursor: Cursor, mounts: list[Mount], is_bare: bool) -> Json:
    places = [cursor] if is_bare else [cursor.step(key) for key in (0, *cursor.named)]
    found = (
        stack.extras.locals(lambda name: any(at.step(name).is_read for at in places)) if stack.extras else []
    )
    if is_bare:
        found = [entity for entity in found if not entity.module]
    for index, entity in enumerate(found):
        mounts.append(Mount(entity, ("locals",) if is_bare else ("locals", index), within(entity.values)))
    bodies = [entity.values for entity in found]
    return (bodies[0] if is_bare else bodies) if bodies else None


def _bare(body: dict[str, Json], schema: Schema | None) -> dict[str, Json]:
    """The body with each lone nested block out of its list. Without a schema, any object may be a block."""
    shown = dict(body)
    for name, value in body.items():
        nested = schema.listed_blocks.get(name) if schema else None
        if name == "provisioner" and isinstance(value, dict):
            shown[name] = _bare(value, None)
        elif isinstance(value, list) and (nested or not schema or name in META_ARGUMENTS):
            items = [_bare(item, nested) if isinstance(item, dict) else item for item in value]
            shown[name] = items[0] if len(items) == 1 and isinstance(items[0], dict) else items
    return shown


def _as_blocks(settings: dict[str, Json]) -> dict[str, Json]:
    """In conftest, every block is in an array."""
    blocks = dict(settings)
    if isinstance(blocks.get("required_providers"), dict):
        blocks["required_providers"] = [blocks["required_providers"]]
    if isinstance(blocks.get("backend"), dict):
        backends = blocks["backend"].items()
        blocks["backend"] = {name: [body] if isinstance(body, dict) else body for name, body in backends}
    return blocks
