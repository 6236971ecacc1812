"""The input document: all of it for `inspect`, or just what some rules read."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from policy_gate.limits import check_deadline
from policy_gate.model.stack import INSTANCE_KEY, MASK, AttributePath, Entity, Json, Link, Stack
from policy_gate.rego.input.chosen import has_unknown_provider, with_placeholders, with_regions
from policy_gate.rego.input.dialect import Dialect, dialects_of, lacks_facts
from policy_gate.rego.input.gaps import Documents, Exposure, GapFinder
from policy_gate.rego.input.json_blocks import with_lists
from policy_gate.rego.input.links import type_names
from policy_gate.rego.input.mounts import Mount, under
from policy_gate.rego.input.names import at_turn
from policy_gate.rego.input.patterns import Cursor
from policy_gate.rego.input.received import as_received
from policy_gate.rego.input.uncertain import Overlay
from policy_gate.rego.input.views.builder import Views
from policy_gate.rego.reads.readset import Read, ReadSet
from policy_gate.rego.reads.shape import (
    EXTRA_FIELDS,
    LINKED_SECTIONS,
    PLAN_KEYS,
    PLAN_WRAPPERS,
    SECTIONS,
    TYPED_SECTIONS,
    VIEWS,
)
from policy_gate.rego.reads.state import Depth

SCHEMA = 1

_IN_VALUES = under("values")
_AT_HAND = under()
_LISTING_BLOCKS = (*TYPED_SECTIONS, "resource_changes", "planned_values")
_BY_TYPE = [(section,) for section in LINKED_SECTIONS]


class PolicyInput(NamedTuple):
    documents: Documents
    exposures: Mapping[str, list[Exposure]]  # by rule
    stack: Stack
    context: Mapping[str, Json]
    reads: Mapping[str, ReadSet]
    dialect: Dialect
    has_placeholders: bool  # in texts that are partly known

    @property
    def has_inventions(self) -> bool:
        """Whether it may show arguments as omitted that their types do not even have."""
        return (self.dialect.shows_omitted or self.dialect.shows_region) and lacks_facts(self.stack)

    @property
    def document(self) -> dict[str, Json]:
        """What OPA is to be given."""
        return self.documents.sent


class Group(NamedTuple):
    reads: dict[str, ReadSet]
    dialect: Dialect


def full_document(stack: Stack, context: Mapping[str, Json], *, masked: bool) -> dict[str, Json]:
    everything = Cursor.at_root({"": ReadSet((Read((), Depth.FULL),))})
    document = _Builder(_masked(stack) if masked else stack, (), Dialect()).build(context, everything)
    return dict(_without_secret_keys(document, stack.masker.mask)) if masked else document


def _without_secret_keys(value: Json, mask: Callable[[str], str]) -> Json:
    """An instance's key may be a secret. Addresses that are then alike are numbered, so that none is lost."""
    if isinstance(value, list):
        return [_without_secret_keys(item, mask) for item in value]
    if not isinstance(value, dict):
        return INSTANCE_KEY.sub(lambda key: mask(key[0]), value) if isinstance(value, str) else value
    shown: dict[str, Json] = {}
    for key, item in value.items():
        name = _without_secret_keys(key, mask)
        shown[f"{name} ({len(shown) + 1})" if name in shown else name] = _without_secret_keys(item, mask)
    return shown


def group_rules(stack: Stack, context: Mapping[str, Json], reads: Mapping[str, ReadSet]) -> list[Group]:
    """The rules that can have something to say about the stack, in groups that can share one input.

    What is added to the input for one rule's sake must not show to another that lists everything.
    A rule is in one group for each of its dialects, and those that are only possibilities come last.
    """
    old_names = _old_names(stack)
    present = stack.types()
    groups: dict[object, Group] = {}
    for rule, read_set in reads.items():
        if read_set.needs_types is None or not read_set.needs_types.isdisjoint(present):
            named = old_names_asked(old_names, read_set, context)
            additions = read_set.keys & {*VIEWS, *PLAN_WRAPPERS, *EXTRA_FIELDS} if read_set.sweeps else None
            for dialect in dialects_of(read_set, stack, context):
                groups.setdefault((named, additions, dialect), Group({}, dialect)).reads[rule] = read_set
    return sorted(groups.values(), key=lambda group: bool(group.dialect.condition))


def build_input(
    stack: Stack,
    context: Mapping[str, Json],
    reads: Mapping[str, ReadSet],
    dialect: Dialect | None = None,
) -> PolicyInput:
    """The input for one of the groups of `group_rules`. By default, in its first rule's first dialect."""
    root = _root_of(tuple(reads.items()))
    old_names = _old_names(stack)
    asked_for = {
        name for read_set in reads.values() for name in old_names_asked(old_names, read_set, context)
    }
    if dialect is None:
        dialect = dialects_of(next(iter(reads.values())), stack, context)[0] if reads else Dialect()
    shown = _as_shown(stack, context, dialect)
    builder = _Builder(shown, asked_for, dialect)
    gaps = GapFinder(shown, root, builder.build(context, root), asked_for)
    parameter_texts = set(_texts_in(context.get("parameters")))
    for mount in builder.mounts:
        gaps.look_at(mount)
        if mount.entity.stand_in and mount.item[0] != "configuration":  # which lists blocks, not instances
            gaps.doubt_picks(mount, reads, parameter_texts)
        if mount.item[0] in _LISTING_BLOCKS:
            gaps.doubt_blocks(mount)
        is_converted = mount.entity.section in TYPED_SECTIONS or not mount.entity.address  # or the backend
        if stack.plan is None and mount.entity.schema is None and is_converted:
            gaps.doubt_types(mount, reads, context.get("parameters") or {})
            if mount.item[0] == "data_sources":
                gaps.doubt_results(mount)
    for lack in dialect.lacks:
        gaps.look_for(lack)
    for name in ("region", "workspace"):
        if context.get(name) is None and name in root.step("context").named:
            gaps.doubt_context(name, reads)
    gaps.doubt_secrets()
    documents = gaps.documents()
    for wrapper in root.named.intersection(PLAN_WRAPPERS):
        documents.sent[str(wrapper)] = {
            key: documents.sent[key] for key in PLAN_KEYS if key in documents.sent
        }
    return PolicyInput(documents, gaps.exposures, stack, context, reads, dialect, gaps.has_placeholders)


def _as_shown(stack: Stack, context: Mapping[str, Json], dialect: Dialect) -> Stack:
    """With what the dialect changes in every view alike."""
    if dialect.listed:
        stack = with_lists(stack, dialect.listed)
    if dialect.received:
        stack = as_received(stack, dialect.received)
    if dialect.shows_region:
        stack = with_regions(stack, context, invents=dialect.invents)
    if dialect.turn:
        stack = at_turn(stack, *dialect.turn)
    return with_placeholders(stack, dialect.filled) if dialect.filled else stack


@lru_cache(maxsize=2)
def _root_of(reads: tuple[tuple[str, ReadSet], ...]) -> Cursor:
    """Stacks of the same types meet the same rules, and a cursor depends on nothing else."""
    return Cursor.at_root(dict(reads))


def _old_names(stack: Stack) -> dict[str, str]:
    """Those that the template uses, each with the current name."""
    entities = stack.entities.values()
    return {one.written_type: one.type for one in entities if one.written_type not in ("", one.type)}


def old_names_asked(
    old_names: Mapping[str, str], reads: ReadSet, context: Mapping[str, Json]
) -> frozenset[str]:
    """A rule that goes through every type may have the name, or its start, as a constant or a parameter."""
    named = {name for name in old_names if name in reads.keys}
    if old_names and any(one[:1] in _BY_TYPE and one[1:2] == (None,) for one, _ in reads.shapes):
        parameters = context.get("parameters") or {}
        given = (value for name, value in parameters.items() if name in reads.keys or name in reads.names)
        texts = {text.strip("^$*") for text in (*reads.names, *_texts_in(list(given))) if "_" in text}
        for old, current in old_names.items():
            if current not in texts and any(text in old and text not in current for text in texts):
                named.add(old)
    return frozenset(named)


def _texts_in(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _texts_in(item)


class _Builder:
    def __init__(self, stack: Stack, old_names: Collection[str], dialect: Dialect) -> None:
        self._stack = stack
        self._old_names = old_names
        self._dialect = dialect
        self.mounts: list[Mount] = []

    def build(self, context: Mapping[str, Json], root: Cursor) -> dict[str, Json]:
        sections: dict[str, Json] = {section: {} for section in SECTIONS}
        document = {"schema": SCHEMA, **sections, "settings": self._stack.settings, "context": dict(context)}
        if "settings" in root.named or root.reads_any_key:
            self.mounts.append(Mount(self._stack.backend(), ("settings",), _AT_HAND))
        views = Views(self._stack, self.mounts, root, self._dialect)
        for name in VIEWS:
            if name in root.named and (view := views.build(name)) is not None:
                document[name] = view
        pruned: dict[str, Json] = root.prune(document)
        for entity in self._stack.entities.values():
            if entity.section in pruned:
                self._add(pruned[entity.section], root.step(entity.section), entity)
        return pruned

    def _add(self, section: dict[str, Json], cursor: Cursor, entity: Entity) -> None:
        if entity.section not in TYPED_SECTIONS:
            key = entity.address if entity.section == "modules" else entity.name
            if cursor.step(key).is_read or (entity.stand_in and cursor.named):
                self.mounts.append(Mount(entity, (entity.section, key), _AT_HAND))
                section[key] = cursor.step(key).prune(
                    {**_identity(entity), **entity.values, **_unknown(entity)}
                )
            return
        for name in type_names(entity, self._old_names):
            if cursor.step(name).is_read:
                one = cursor.step(name).step(entity.address)
                self.mounts.append(Mount(entity, (entity.section, name, entity.address), _IN_VALUES))
                section.setdefault(name, {})[entity.address] = one.prune(self._fields(entity, name, one))

    def _fields(self, entity: Entity, type: str, cursor: Cursor) -> dict[str, Json]:
        fields = {**_identity(entity), "type": type, "values": entity.values}
        if cursor.step("unknown").is_read:
            fields |= _unknown(entity)
        if cursor.step("refs").is_read:
            fields["refs"] = {name: [link._asdict() for link in links] for name, links in entity.refs.items()}
        if cursor.step("referrers").is_read:
            fields["referrers"] = self._by_type(entity.referrers)
        if "provider" in cursor.named and not has_unknown_provider(self._stack, entity):
            fields["provider"] = entity.provider
        if "promised" in cursor.named:
            fields["promised"] = [list(hole.path) for hole in entity.holes if hole.is_set]
        if "origins" in cursor.named:
            own = {key: one for key, one in _with_holes(entity).items() if key not in entity.left_to_provider}
            fields["origins"] = self._origins(entity, (), own, cursor.step("origins"))
        return fields

    def _by_type(self, links: list[Link]) -> dict[str, Json]:
        by_type: dict[str, Json] = {}
        for link in links:
            referrer = self._stack.entities.get(link.address)
            for name in type_names(referrer, self._old_names) if referrer else [link.type]:
                by_type.setdefault(name, []).append({**link._asdict(), "type": name})
        return by_type

    def _origins(self, entity: Entity, path: AttributePath, value: Json, cursor: Cursor) -> Json:
        if isinstance(value, list):
            return [
                self._origins(entity, (*path, at), item, cursor.step(at)) for at, item in enumerate(value)
            ]
        if isinstance(value, dict):
            wanted = (key for key in value if cursor.step(key).is_read)
            return {key: self._origins(entity, (*path, key), value[key], cursor.step(key)) for key in wanted}
        check_deadline()
        return self._stack.explainer.origin(entity.address, path) if cursor.is_read else None


def _identity(entity: Entity) -> dict[str, Json]:
    return {"address": entity.address, "type": entity.type, "name": entity.name, "module": entity.module}


def _unknown(entity: Entity) -> dict[str, Json]:
    return {"unknown": [list(hole.path) for hole in entity.holes]}


def _with_holes(entity: Entity) -> dict[str, Json]:
    values = Overlay(entity.values)
    for hole in entity.holes:
        if hole.path and values.get(hole.path) is None:
            values.put(hole.path, None)
    return values.document


def _masked(stack: Stack) -> Stack:
    def hide(value: Json) -> Json:
        if isinstance(value, dict):
            return {stack.masker.mask(key): hide(item) for key, item in value.items()}
        if isinstance(value, list):
            return [hide(item) for item in value]
        return stack.masker.mask(value) if isinstance(value, str) else value

    def hide_path(path: AttributePath, sensitive: Collection[AttributePath]) -> AttributePath:
        """The keys within a sensitive value are as secret as the rest of it."""
        lengths = (length for length in range(len(path)) if path[:length] in sensitive)
        return tuple(map(hide, path[: next(lengths, len(path))]))

    def hidden(entity: Entity) -> Entity:
        values = Overlay(entity.values)
        for path in entity.sensitive:
            for one in [path] if path else [(name,) for name in entity.values]:
                if values.get(one) is not None:
                    values.put(one, MASK)
        sensitive = set(entity.sensitive)
        holes = [hole._replace(path=hide_path(hole.path, sensitive)) for hole in entity.holes]
        return replace(
            entity, values={name: hide(item) for name, item in values.document.items()}, holes=holes
        )

    entities = {address: hidden(entity) for address, entity in stack.entities.items()}
    return replace(stack, entities=entities, settings=hide(stack.settings))
