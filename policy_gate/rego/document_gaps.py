"""Finds what the input leaves open, and which rules' reads reach it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from policy_gate.limits import check_deadline
from policy_gate.model.stack import AttributePath, Entity, Hole, Json, Stack
from policy_gate.rego.document_links import Gap, Referrers, open_refs
from policy_gate.rego.reads.patterns import Cursor
from policy_gate.rego.reads.readset import Read
from policy_gate.rego.reads.shape import LINKED_SECTIONS, TYPED_SECTIONS
from policy_gate.rego.reads.state import Depth
from policy_gate.rego.reads.uncertain import UNKNOWN, Overlay, Perhaps, Vague
from policy_gate.rego.views import Mount
from policy_gate.values.marks import Cause

PLACEHOLDER = "(unknown)"

_MEMBERSHIPS = ("instance", "link", "linked_instance")
_FIELD = 3  # the position of an entity's field in a path of the input


class Exposure(NamedTuple):
    gap: Gap
    reads: list[Read]  # of one rule


class Documents(NamedTuple):
    sent: dict[str, Json]
    marked: dict[str, Json]  # with a marker at each gap that a rule reaches
    filled: dict[str, Json]  # and at what says that a value is unknown, which changes once it is filled in


class GapFinder:
    def __init__(
        self, stack: Stack, root: Cursor, document: dict[str, Json], old_names: Collection[str]
    ) -> None:
        self._root = root
        self._referrers = Referrers(stack, old_names)
        self._sent = Overlay(document)
        self._reached: list[Gap] = []
        self.exposures: dict[str, list[Exposure]] = defaultdict(list)

    def documents(self) -> Documents:
        marked = Overlay(self._sent.document)
        for gap in sorted(self._reached, key=lambda gap: -len(gap.path)):
            there = marked.get(gap.path)
            if gap.kind in ("instance", "linked_instance"):
                marked.put(gap.path, Perhaps(entry=there))
            elif gap.kind == "value" and gap.hole.is_set and isinstance(there, dict):
                marked.put(gap.path, Vague(defined=True, is_set=True, known_part=there))
            else:
                marked.put(gap.path, gap.marker)
        unflagged = Overlay(marked.document)
        for gap in self._reached:
            if gap.kind == "value" and not gap.hole.linked and (flag := _flag_of(gap)):
                unflagged.put(flag, UNKNOWN)
        return Documents(self._sent.document, marked.document, unflagged.document)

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
        there = self._sent.get(gap.path) if gap.kind == "value" and gap.hole.is_set else None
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
                yield from self._value_gaps(entity, hole, (*item, *place))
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

    def _value_gaps(self, entity: Entity, hole: Hole, path: AttributePath) -> Iterator[Gap]:
        index = hole.path[-1] if hole.path else None
        if not isinstance(index, int) or hole.is_set:
            yield Gap("value", path, entity, hole, Vague(defined=isinstance(index, int), is_set=hole.is_set))
            return
        # The item may stand for any number of dynamic blocks, which also moves the items after it.
        later = sorted(
            key for key in self._root.follow(path[:-1]).named if isinstance(key, int) and key > index
        )
        for position in (index, *later):
            yield Gap("value", (*path[:-1], position), entity, hole, Perhaps(entry=UNKNOWN))

    def _field_gaps(self, entity: Entity, item: AttributePath) -> Iterator[Gap]:
        cursor = self._root.follow(item)
        if "origins" in cursor.named:
            yield from (
                Gap("origin", (*item, "origins", *hole.path), entity, hole, Vague()) for hole in entity.holes
            )
        if "refs" in cursor.named:
            yield from open_refs(entity, (*item, "refs"), cursor.step("refs"))
        if "referrers" in cursor.named and entity.section in LINKED_SECTIONS:
            yield from self._referrers.open(entity, (*item, "referrers"), cursor.step("referrers"))


def _flag_of(gap: Gap) -> AttributePath | None:
    """Where the input says that the gap is there."""
    if gap.path[0] == "resource_changes":
        return (*gap.path[:3], "after_unknown", *gap.path[4:])
    return (*gap.path[:_FIELD], "unknown") if gap.path[0] in TYPED_SECTIONS else None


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
