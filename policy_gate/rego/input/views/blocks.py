"""The stack in the shape that policies for conftest expect."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from policy_gate.model.stack import INSTANCE_KEY, AttributePath, Declared, Entity, Hole, Json, Stack
from policy_gate.rego.input.dialect import Dialect
from policy_gate.rego.input.links import Gap
from policy_gate.rego.input.mounts import Mount, within
from policy_gate.rego.input.patterns import Cursor
from policy_gate.rego.input.requirements import settings_with
from policy_gate.rego.input.uncertain import Vague
from policy_gate.rego.input.views.nesting import Nesting, appearance
from policy_gate.rego.input.written import as_written
from policy_gate.rego.reads.shape import META_ARGUMENTS
from policy_gate.values.marks import Cause

_ON_REQUEST = (*META_ARGUMENTS, "alias", "version", "type", "validation")
_SECTIONS = {
    "resource": "resources",
    "data": "data_sources",
    "provider": "providers",
    "variable": "variables",
    "module": "modules",
    "output": "outputs",
}


class ConftestView:
    """Each block is in an array, unless the rule was written for a conftest from before that was so."""

    def __init__(self, stack: Stack, mounts: list[Mount], root: Cursor, dialect: Dialect) -> None:
        self._stack, self._mounts, self._root = stack, mounts, root
        self._dialect, self._layout = dialect, dialect.layout

    def build(self, view: str) -> Json:
        if view == "terraform":
            return self._terraform()
        if view == "locals":
            return self._locals()
        by_name: dict[AttributePath, list[Entity]] = {}
        for entity in self._entities(view):
            is_typed = view in ("resource", "data")
            keys = (
                (entity.written_type or entity.type, entity.name)
                if is_typed
                else (entity.type or entity.name,)
            )
            by_name.setdefault((view, *keys), []).append(entity)
        blocks: dict[Json, Json] = {}
        # Even a rule that asks only whether the view is there then depends on its blocks.
        may_be_empty = all(one.stand_in for entities in by_name.values() for one in entities)
        for path, entities in by_name.items():
            named = blocks.setdefault(path[1], {}) if path[2:] else blocks
            if may_be_empty or self._root.follow(path[:-1]).is_read:
                named.update(self._instances(path, entities))
        return blocks or None

    def _is_bare(self, path: AttributePath) -> bool:
        return self._layout.wants_object(path, otherwise=path[0] in self._layout.bare)

    def _instances(self, path: AttributePath, entities: list[Entity]) -> dict[str | int, Json]:
        """An object has room for one block of each name, and `[0]` finds one. The others go by address."""
        is_bare = self._is_bare(path)
        is_apart = is_bare or self._layout.first_only.has(path)
        first = path if is_bare else (*path, 0)
        pinned = self._pinned(path, is_apart=is_apart)
        is_compared = len(entities) > 1 and (pinned or (is_apart and not is_bare))
        looks = [self._looks(one, first, is_bare=is_bare) if is_compared else "" for one in entities]
        found: dict[str | int, Json] = {}
        for index, entity in enumerate(entities):
            differs = looks[index] != looks[0]
            if is_apart and not is_bare and index and not differs:
                continue  # it would only repeat the findings, under a name that the template does not have
            key = entity.address if is_apart and index else path[-1]
            item = (*path[:-1], key, *(() if is_bare else (0 if is_apart else index,)))
            body, mount = self._shown(self._block(entity, self._root.follow(item)), item, is_bare=is_bare)
            gaps = [*mount.gaps, *(() if is_bare or index else self._as_list(entity, path))]
            if pinned and differs and index not in self._root.follow(path).named:
                reason = f"the rule reads only the first block called {path[-1]}, and this one differs"
                gaps.append(Gap("omission", pinned, entity, Hole((), frozenset()), Vague(), reason=reason))
            self._mounts.append(mount._replace(gaps=tuple(gaps)))
            if is_bare:
                found[key] = body
            else:
                found.setdefault(key, []).append(body)
        return found

    def _pinned(self, path: AttributePath, *, is_apart: bool) -> AttributePath | None:
        """Where a read names the first instance, and so passes over the others."""
        if is_apart:
            return path if path[-1] in self._root.follow(path[:-1]).named else None
        return (*path, 0) if self._layout.indexed.has(path) and 0 in self._root.follow(path).named else None

    def _looks(self, entity: Entity, item: AttributePath, *, is_bare: bool) -> str:
        cursor = self._root.follow(item)
        body, mount = self._shown(self._block(entity, cursor), item, is_bare=is_bare)
        return appearance(body, cursor, mount)

    def _shown(self, entity: Entity, item: AttributePath, *, is_bare: bool) -> tuple[Json, Mount]:
        nesting = Nesting(entity, self._layout)
        body = nesting.as_blocks(entity.values, entity.schema, item, is_bare=is_bare)
        return body, Mount(entity, item, within(body), tuple(nesting.gaps))

    def _as_list(self, entity: Entity, path: AttributePath) -> list[Gap]:
        nesting = Nesting(entity, self._layout)
        nesting.note_list(path)
        return nesting.gaps

    def _entities(self, view: str) -> Iterator[Entity]:
        entities = self._stack.entities.values()
        yield from (entity for entity in entities if entity.section == _SECTIONS[view])
        if view == "module" and self._stack.extras:
            yield from self._calls_without_instance(self._stack.extras.declared(), "")

    def _calls_without_instance(self, caller: Declared, module: str) -> Iterator[Entity]:
        """They make nothing, but their code is still fetched. So only a rule on their source meets them."""
        for name, child in caller.children.items():
            address, at = f"{module}.module.{name}".lstrip("."), self._root.follow(("module", name))
            named = at.named | at.step(0).named
            if address not in self._called and not named.isdisjoint(("source", "version")):
                cause = Cause("function", f"the instances of {address}, which has none")
                unread = sorted(key for key in named - {"source", "version"} if isinstance(key, str))
                holes = [Hole(("arguments", key), frozenset({cause})) for key in unread]
                yield Entity("modules", address, "", name, module, child.call, holes)
            yield from self._calls_without_instance(child, address)

    @cached_property
    def _called(self) -> set[str]:
        entities = self._stack.entities.values()
        return {INSTANCE_KEY.sub("", one.address) for one in entities if one.section == "modules"}

    def _block(self, entity: Entity, cursor: Cursor) -> Entity:
        entity = as_written(self._stack, entity, self._dialect.written)
        if entity.section == "modules":
            given = {name: value for name, value in entity.values.items() if name in ("source", "version")}
            holes = [
                hole._replace(path=hole.path[1:]) for hole in entity.holes if hole.path[:1] == ("arguments",)
            ]
            entity = replace(entity, values={**entity.values.get("arguments", {}), **given}, holes=holes)
        if self._stack.extras and (cursor.reads_any_key or not cursor.named.isdisjoint(_ON_REQUEST)):
            return self._stack.extras.with_meta_arguments(entity)
        return entity

    def _terraform(self) -> Json:
        values = settings_with(self._stack, self._dialect.requirements)
        if not values and self._stack.plan is None:  # a plan does not tell
            return None
        backend, is_bare = self._stack.backend(), self._is_bare(("terraform",))
        item: AttributePath = ("terraform",) if is_bare else ("terraform", 0)
        settings = replace(backend, values=_as_blocks(values))
        body, mount = self._shown(settings, item, is_bare=is_bare)
        gaps = (*mount.gaps, *(() if is_bare else self._as_list(backend, ("terraform",))))
        self._mounts.append(Mount(backend, item, lambda path: mount.place(_in_blocks(path)), gaps))
        return body if is_bare else [body]

    def _locals(self) -> Json:
        cursor, is_bare, extras = self._root.step("locals"), self._is_bare(("locals",)), self._stack.extras
        places = [cursor] if is_bare else [cursor.step(key) for key in (0, *cursor.named)]
        found = extras.locals(lambda name: any(at.step(name).is_read for at in places)) if extras else []
        if is_bare:
            found = [entity for entity in found if not entity.module]
        if (holed := self._dialect.without_holes) is not None:
            found = [_known_locals(entity, is_holed=entity.address in holed) for entity in found]
        for index, entity in enumerate(found):
            gaps = () if is_bare or index else tuple(self._as_list(entity, ("locals",)))
            item: AttributePath = ("locals",) if is_bare else ("locals", index)
            self._mounts.append(Mount(entity, item, within(entity.values), gaps))
        bodies = [entity.values for entity in found]
        return (bodies[0] if is_bare else bodies) if bodies else None


def _known_locals(entity: Entity, *, is_holed: bool) -> Entity:
    unknown = {hole.path[0] for hole in entity.holes if is_holed or hole.pieces}
    values = {name: value for name, value in entity.values.items() if name not in unknown}
    return replace(entity, values=values, holes=())


def _as_blocks(settings: dict[str, Json]) -> dict[str, Json]:
    """In conftest, every block is in an array."""
    blocks = {name: [body] if isinstance(body, dict) else body for name, body in settings.items()}
    if isinstance(settings.get("backend"), dict):
        backends = settings["backend"].items()
        blocks["backend"] = {name: [body] if isinstance(body, dict) else body for name, body in backends}
    return blocks


def _in_blocks(path: AttributePath) -> AttributePath:
    """From a path in the settings to one in what `_as_blocks` makes of them."""
    length = 2 if path[:1] == ("backend",) else 1
    return (*path[:length], 0, *path[length:]) if len(path) >= length else path
