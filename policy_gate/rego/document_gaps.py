"""Finds what the input leaves open, and which rules' reads reach it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from policy_gate.limits import check_deadline
from policy_gate.model.stack import AttributePath, Entity, Hole, Json, Stack
from policy_gate.rego.reads.access import LINKED_SECTIONS, TYPED_SECTIONS
from policy_gate.rego.reads.patterns import Cursor
from policy_gate.rego.reads.readset import Read
from policy_gate.rego.reads.state import Depth
from policy_gate.rego.reads.uncertain import SOMETHING, Overlay, Perhaps, Vague, Within
from policy_gate.rego.views import Mount
from policy_gate.values.marks import Cause

PLACEHOLDER = "(unknown)"

_MEMBERSHIPS = ("instance", "link", "linked_instance")
_FIELD = 3  # the position of an entity's field in a path of the input


class Gap(NamedTuple):
    kind: Literal["value", "read_only", "origin", "instance", "link", "linked_instance"]
    path: AttributePath  # in the input
    entity: Entity  # which the gap may leave undecided
    hole: Hole
    marker: Vague
    source: Entity | None = None  # the other end of a link


class Exposure(NamedTuple):
    gap: Gap
    reads: list[Read]  # of one rule


def dotted(path: AttributePath) -> str:
    return ".".join(key for key in path if isinstance(key, str))


class GapFinder:
    def __init__(
        self, stack: Stack, root: Cursor, document: dict[str, Json], old_names: Collection[str]
    ) -> None:
        self._stack = stack
        self._root = root
        self._old_names = old_names
        self._sent = Overlay(document)
        self._reached: list[Gap] = []
        self.exposures: dict[str, list[Exposure]] = defaultdict(list)

    def documents(self) -> tuple[dict[str, Json], dict[str, Json]]:
        """The document to send, and a copy with the gaps marked."""
        marked = Overlay(self._sent.document)
        for gap in sorted(self._reached, key=lambda gap: -len(gap.path)):
            there = marked.get(gap.path)
            if gap.kind in ("instance", "linked_instance"):
                marked.put(gap.path, Perhaps(entry=there))
            elif gap.kind == "value" and isinstance(there, dict):
                marked.put(gap.path, Vague(defined=True, is_set=True, known_part=there))
            else:
                marked.put(gap.path, gap.marker)
        return self._sent.document, marked.document

    def look_at(self, mount: Mount) -> None:
        check_deadline()
        for gap in self._gaps(mount):
            parent = self._root.follow(gap.path[:-1])
            readers = parent.step(gap.path[-1]).readers
            if gap.kind in _MEMBERSHIPS:  # the collection itself may be there only for this member's sake
                readers = readers + parent.shallow_readers
            if readers and not self._fills_only_messages(gap, [read for _, read in readers]):
                self._expose(gap, readers)

    def _expose(self, gap: Gap, readers: list[tuple[str, Read]]) -> None:
        there = self._sent.get(gap.path) if gap.kind == "value" else None
        by_rule = defaultdict(list)
        for rule, read in readers:
            if _depends_on(read, gap, there):
                by_rule[rule].append(read)
        for rule, reads in by_rule.items():
            self.exposures[rule].append(Exposure(gap, reads))
        if by_rule or gap.kind == "value":
            self._reached.append(gap)

    def _fills_only_messages(self, gap: Gap, reads: list[Read]) -> bool:
        """Without a value there, a finding that quotes it would be undefined. So send words in its place."""
        if (
            gap.kind not in ("value", "read_only")
            or not gap.hole.is_set
            or self._sent.get(gap.path) is not None
        ):
            return False
        if not any(read.depth is Depth.MESSAGE and len(read.pattern) == len(gap.path) for read in reads):
            return False
        if any(
            read.depth not in (Depth.PRESENT, Depth.MESSAGE) or len(read.pattern) > len(gap.path)
            for read in reads
        ):
            return False
        if gap.kind == "read_only" and any(read.pattern[-1] is None for read in reads):
            return False
        self._sent.put(gap.path, PLACEHOLDER)
        return True

    def _gaps(self, mount: Mount) -> Iterator[Gap]:
        entity, item = mount.entity, mount.item
        for hole in entity.holes:
            if (place := mount.place(hole.path)) is not None:
                is_item = bool(place) and isinstance(place[-1], int)
                yield Gap("value", (*item, *place), entity, hole, Vague(defined=is_item, is_set=hole.is_set))
        if entity.read_only and (values := mount.place(())) is not None:
            for name in sorted(
                entity.read_only & self._root.follow((*item, *values)).named - entity.values.keys()
            ):
                causes = frozenset({Cause("computed", f"{entity.address}.{name}")})
                yield Gap(
                    "read_only", (*item, *values, name), entity, Hole((name,), causes, is_set=True), Vague()
                )
        if entity.stand_in:
            yield Gap("instance", item, entity, Hole((), entity.stand_in), Vague())
        if item[0] in TYPED_SECTIONS:
            yield from self._field_gaps(entity, item)

    def _field_gaps(self, entity: Entity, item: AttributePath) -> Iterator[Gap]:
        cursor = self._root.follow(item)
        if "origins" in cursor.named:
            yield from (
                Gap("origin", (*item, "origins", *hole.path), entity, hole, Vague()) for hole in entity.holes
            )
        if "refs" in cursor.named:
            yield from self._open_refs(entity, (*item, "refs"), cursor.step("refs"))
        if "referrers" in cursor.named and entity.section in LINKED_SECTIONS:
            yield from self._open_referrers(entity, (*item, "referrers"), cursor.step("referrers"))

    def _open_refs(self, entity: Entity, field: AttributePath, cursor: Cursor) -> Iterator[Gap]:
        anywhere = Perhaps(entry=dict.fromkeys(("section", "type", "address", "attribute"), SOMETHING))
        added: dict[str, int] = defaultdict(int)
        for hole in entity.holes:
            if hole.linked:
                continue
            attribute = dotted(hole.path)
            within = (
                name for name in cursor.named if isinstance(name, str) and name.startswith(f"{attribute}.")
            )
            for name in (attribute, *sorted(within)):
                yield Gap(
                    "link",
                    (*field, name, len(entity.refs.get(name, ())) + added[name]),
                    entity,
                    hole,
                    anywhere,
                )
                added[name] += 1

    def _open_referrers(self, entity: Entity, field: AttributePath, cursor: Cursor) -> Iterator[Gap]:
        known: dict[str, int] = defaultdict(int)
        for link in entity.referrers:
            referrer = self._stack.entities.get(link.address)
            for type in self._types_of(referrer) if referrer else [link.type]:
                if referrer and referrer.stand_in:
                    hole = Hole((), referrer.stand_in)
                    yield Gap("linked_instance", (*field, type, known[type]), entity, hole, Vague(), referrer)
                known[type] += 1
        types = self._referrer_types
        for type in types if cursor.reads_any_key else sorted(types.keys() & cursor.named):
            for position, (source, hole) in enumerate(self._candidates(entity, type), known[type]):
                attribute = Within(defined=True, name=dotted(hole.path))
                entry = {
                    "section": source.section,
                    "type": type,
                    "address": SOMETHING,
                    "attribute": attribute,
                }
                yield Gap("link", (*field, type, position), entity, hole, Perhaps(entry=entry), source)

    def _candidates(self, target: Entity, type: str) -> Iterator[tuple[Entity, Hole]]:
        """For each attribute of the type, one entity whose attribute might refer to the target."""
        undetermined, literal = self._referrer_types[type]
        for found in undetermined.values():
            yield from [(source, hole) for source, hole in found if source is not target][:1]
        for hole in target.holes:  # a literal may be the target's name, if that is unknown
            source = literal.get(dotted(hole.path))
            if source and source.type != target.type and not hole.linked:
                yield source, hole

    @cached_property
    def _referrer_types(self) -> dict[str, tuple[dict[str, list[tuple[Entity, Hole]]], dict[str, Entity]]]:
        """By type and attribute: two entities with an unlinked hole there, and one with a literal."""
        types: dict[str, tuple[dict[str, list[tuple[Entity, Hole]]], dict[str, Entity]]] = {}
        for entity in self._stack.entities.values():
            for type in self._types_of(entity) if entity.section in LINKED_SECTIONS else ():
                undetermined, literal = types.setdefault(type, ({}, {}))
                for hole in entity.holes:
                    found = [] if hole.linked else undetermined.setdefault(dotted(hole.path), [])
                    if len(found) < 2 and all(source is not entity for source, _ in found):
                        found.append((entity, hole))
                for name, value in entity.values.items():
                    if isinstance(value, str) and name not in entity.refs:
                        literal.setdefault(name, entity)
        return types

    def _types_of(self, entity: Entity) -> list[str]:
        return [entity.type, entity.written_type] if entity.written_type in self._old_names else [entity.type]


def _depends_on(read: Read, gap: Gap, there: Json) -> bool:
    """Whether what the read sees could differ once the gap is filled. It is known to reach the gap."""
    beyond = len(read.pattern) - len(gap.path)
    if (
        gap.kind in ("link", "linked_instance")
        and read.pattern[_FIELD : _FIELD + 1] != gap.path[_FIELD : _FIELD + 1]
    ):
        return False
    if read.depth is Depth.MESSAGE:
        return False
    if gap.kind in ("instance", "linked_instance"):
        is_around = beyond < 0 and read.depth is Depth.FULL
        return is_around or (
            read.counted and beyond <= 0 and read.linked_from is None and len(read.pattern) > 1
        )
    if gap.kind == "link":
        return beyond >= 0 or read.depth is Depth.FULL or len(read.pattern) > _FIELD + 1
    if gap.kind == "origin":
        return beyond > 0
    if gap.kind == "read_only":
        return beyond >= 0 and read.pattern[len(gap.path) - 1] is not None
    if isinstance(there, dict):  # only the attributes that it lacks are unknown
        return read.pattern[len(gap.path)] not in there if beyond > 0 else read.depth is Depth.FULL
    if beyond != 0:
        return beyond > 0 or read.depth >= Depth.SET
    return not (
        gap.hole.is_set if read.depth is Depth.SET else read.depth is Depth.PRESENT and gap.marker.defined
    )
