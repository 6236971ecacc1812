"""Finds the gaps in the input, and which rules' reads reach each.

A hole is an unknown in an entity. A gap is a place in the input that is not certain: a hole gives one in each
view that shows the entity, and further ones among the links that it could make.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from policy_gate.limits import check_deadline
from policy_gate.model.stack import ANY_KEY, AttributePath, Entity, Hole, Json, Stack
from policy_gate.rego.input.dialect import TOLD_BY_PLAN
from policy_gate.rego.input.links import Gap, Referrers, dotted, open_refs
from policy_gate.rego.input.misread import misread_blocks
from policy_gate.rego.input.mounts import Mount
from policy_gate.rego.input.patterns import Cursor
from policy_gate.rego.input.picks import picked
from policy_gate.rego.input.reach import Outline, Reach, reach_of
from policy_gate.rego.input.texts import open_parts
from policy_gate.rego.input.uncertain import UNKNOWN, Blocks, Overlay, Perhaps, Vague, is_surely_there
from policy_gate.rego.reads.bodies import bodies_of, compared_with_null
from policy_gate.rego.reads.builtins import entries
from policy_gate.rego.reads.readset import Read, ReadSet
from policy_gate.rego.reads.shape import (
    ADDRESS_FIELDS,
    CONFTEST_VIEWS,
    FIELD_AT,
    LINKED_SECTIONS,
    PLAN_WRAPPERS,
    TYPE_AT,
    TYPED_SECTIONS,
    Key,
    Lack,
    Pattern,
)
from policy_gate.rego.reads.terms import LENSES, SPELT
from policy_gate.values.marks import Cause
from policy_gate.values.pieces import PLACEHOLDER, as_sent

_WHOLE_STACK = Entity("variables", "", "", "", "", {})


class Exposure(NamedTuple):
    """A gap, and the reads of one rule that reach it."""

    gap: Gap
    reads: list[Read]  # alike gaps share one list


class Documents(NamedTuple):
    """The input, three times. Only the first is JSON; the others hold `Vague` markers for the guards."""

    sent: dict[str, Json]  # to OPA, with the unknowns left out
    marked: dict[str, Json]  # with a marker at each gap that a rule reaches
    filled: dict[
        str, Json
    ]  # also with one at `unknown` and `after_unknown`, which change when a gap is filled


class GapFinder:
    def __init__(
        self, stack: Stack, root: Cursor, document: dict[str, Json], old_names: Collection[str]
    ) -> None:
        self._stack, self._root = stack, root
        self._referrers = Referrers(stack, old_names)
        self._sent = Overlay(document)
        self.has_placeholders = False
        self._reach_of = cache(reach_of)
        self._reached: list[Gap] = []
        self.exposures: dict[str, list[Exposure]] = defaultdict(list)

    def documents(self) -> Documents:
        marked = Overlay(self._sent.document)
        for gap in sorted(self._reached, key=lambda gap: -len(gap.path)):
            there = marked.get(gap.path)
            if gap.kind in ("instance", "linked_instance"):
                marked.put(gap.path, Perhaps(entry=there))
                if gap.kind == "instance":
                    _add_twin(marked, gap.path, there)
            elif gap.kind == "value" and gap.hole.is_set and isinstance(there, dict):
                marked.put(gap.path, Vague(defined=True, is_set=True, known_part=there))
            elif type(gap.marker) is Blocks and isinstance(there, list):
                marked.put(gap.path, Blocks(defined=True, items=there))
            else:
                marked.put(gap.path, gap.marker)
        _doubt_holders(marked, [gap.path for gap in self._reached if gap.kind == "instance"])
        unflagged = Overlay(marked.document)
        for gap in self._reached:
            is_value = gap.kind == "value" or (gap.kind == "text" and set(LENSES).isdisjoint(gap.path))
            is_accounted_for = gap.hole.linked and not gap.hole.has_free_text
            if is_value and not (is_accounted_for or self._is_final(gap)) and (flag := _flag_of(gap)):
                unflagged.put(flag, UNKNOWN)
        return Documents(self._sent.document, marked.document, unflagged.document)

    def _is_final(self, gap: Gap) -> bool:
        """Whether a plan policy would meet this unknown, flagged as such, whatever the user gave."""
        return gap.path[0] == "resource_changes" and (
            self._stack.plan is not None or all(cause.kind == "computed" for cause in gap.hole.causes)
        )

    def look_at(self, mount: Mount) -> None:
        check_deadline()
        for gap in self._gaps(mount):
            there = self._sent.get(gap.path)
            reach = self._reach(gap, there)
            if reach.is_only_quoted and gap.hole.is_there and there is None:
                # Left out, it would make `sprintf("%s", [r.values.name])` undefined, and hide the finding.
                self._sent.put(gap.path, PLACEHOLDER)
            elif reach.is_read:
                self._expose(gap, reach.by_rule)

    def doubt_types(self, mount: Mount, reads: Mapping[str, ReadSet], parameters: Json) -> None:
        """For an entity of a type that we have no facts on, or the backend."""
        from policy_gate.rego.input.untyped import convertible, mistaking

        entity = mount.entity
        for name, whole in entity.values.items():
            if (top := mount.place((name,))) is None or not (
                start := self._root.follow((*mount.item, *top))
            ).is_read:
                continue
            for path, value in convertible(whole, start, (name,)):
                place = (*mount.item, *(mount.place(path) or ()))
                if by_rule := mistaking(
                    value, path, self._root.follow(place), reads, self._stack, parameters
                ):
                    teller = f"a plan or a schema of {entity.type}" if entity.type else "the backend"
                    reason = (
                        f"the rule takes {dotted(path)} for another type than it is given in, and only "
                        f"{teller} tells if it is converted"
                    )
                    hole = Hole(path, frozenset(), is_set=True)
                    marker = Vague(defined=True, is_set=True)
                    self._expose(Gap("value", place, entity, hole, marker, reason=reason), by_rule)

    def doubt_blocks(self, mount: Mount) -> None:
        """For the views in which nested blocks are always in a list, where a rule may expect a lone one."""
        if (top := mount.place(())) is None:
            return
        start = (*mount.item, *top)
        for path, by_rule in misread_blocks(mount.entity, self._sent.get(start), self._root.follow(start)):
            reason = f"the rule reads {dotted(path)} as one block, and it is a list: go through it with [_]"
            hole, marker = Hole(path, frozenset()), Blocks(defined=True)
            self._expose(Gap("shape", (*start, *path), mount.entity, hole, marker, reason=reason), by_rule)

    def doubt_picks(self, mount: Mount, reads: Mapping[str, ReadSet], parameters: Collection[str]) -> None:
        """For a stand-in."""
        *above, own = mount.item
        hole, marker = Hole((), mount.entity.stand_in), Perhaps(entry=UNKNOWN)
        for key, by_rule in picked(own, self._root.follow(mount.item[:-1]), reads, parameters):
            self._expose(Gap("pick", (*above, key), mount.entity, hole, marker), by_rule)

    def doubt_results(self, mount: Mount) -> None:
        """Whatever a data source without facts does not set may be one of its results."""
        entity, values = mount.entity, (*mount.item, "values")
        for name in self._unwritten(entity, values):
            reason = (
                f"{name} is not set, and only a plan or a schema of {entity.type} tells if it is a result"
            )
            gap = Gap("omission", (*values, name), entity, Hole((name,), frozenset()), Vague(), reason=reason)
            # A rule for every type reads many a name that this one does not have.
            meant = {
                rule: own
                for rule, reads in self._reach(gap).by_rule.items()
                if (own := [read for read in reads if read.pattern[TYPE_AT] is not None])
            }
            self._expose(gap, meant)

    def look_for(self, lack: Lack) -> None:
        """Open a gap wherever a rule would look for what the input does not have."""
        *above, key = lack.pattern
        wrappers: dict[str, Json] = {name: {} for name in PLAN_WRAPPERS if name in above[:1]}
        document = {**self._sent.document, **wrappers}
        if above[:1] == ["terraform"]:  # the block may hold nothing else
            document.setdefault("terraform", [{}] if above[1:] else {})
        for path, parent in _places(document, tuple(above), ()):
            if isinstance(parent, dict) and key is not None and key not in parent:
                hole, reason = Hole((), frozenset()), f"the rule {lack}"
                gap = Gap("lack", (*path, key), _WHOLE_STACK, hole, Vague(), reason=reason)
                if lack in TOLD_BY_PLAN:  # so going through the keys depends on it too
                    gap = gap._replace(kind="key")
                self._expose(gap, self._reach(gap).by_rule)

    def doubt_context(self, name: str, reads: Mapping[str, ReadSet]) -> None:
        """A region or workspace that is not known is null, which only some rules are ready for."""
        reason = f"the stack's {name} is not known: give it with --{name}"
        gap = Gap("lack", ("context", name), _WHOLE_STACK, Hole((), frozenset()), Vague(), reason=reason)
        by_rule = {}
        for rule, own in self._reach(gap).by_rule.items():
            bodies = (one for one in bodies_of(reads[rule]) if any(read in own for read in one.reads))
            unready = (one for one in bodies if name not in compared_with_null(reads[rule].rows, one))
            if found := [read for body in unready for read in body.reads if read in own]:
                by_rule[rule] = found
        self._expose(gap, by_rule)

    def doubt_secrets(self) -> None:
        """Each may be one more entry of its list in `context`."""
        lengths: dict[AttributePath, int] = {}
        for (address, kind, name), causes in self._stack.doubted_secrets.items():
            listing = ("context", f"{kind}_secrets")
            entity, listed = self._stack.entities.get(str(address)), self._sent.get(listing)
            if entity and listed is not None:
                at = lengths[listing] = lengths.get(listing, len(listed) - 1) + 1
                hole, marker = Hole((kind, name), causes), Perhaps(entry=[address, name])
                gap = Gap("value", (*listing, at), entity, hole, marker)
                self._expose(gap, self._reach(gap).by_rule)

    def _reach(self, gap: Gap, there: Json = None) -> Reach:
        flag = _flag_of(gap) if gap.kind == "value" and self._is_final(gap) else None
        outermost = len(gap.path) - 1
        if gap.kind == "instance" and gap.path[0] in CONFTEST_VIEWS:  # which have no empty collection
            section, type = gap.entity.section, gap.path[1]
            outermost = min(outermost, 1 + ((section,) in self._sure) + ((section, type) in self._sure))
        return self._reach_of(Outline.of(gap, self._root, there, flag, outermost))

    @cached_property
    def _sure(self) -> set[AttributePath]:
        """The sections and types that have an instance for certain, even if it is pruned from the input."""
        sure = (one for one in self._stack.entities.values() if not one.stand_in)
        return {key for one in sure for key in ((one.section,), (one.section, one.written_type or one.type))}

    def _expose(self, gap: Gap, by_rule: Mapping[str, list[Read]]) -> None:
        for rule, reads in by_rule.items():
            self.exposures[rule].append(Exposure(gap, reads))
        if by_rule or gap.kind in ("value", "text"):
            self._reached.append(gap)

    def _gaps(self, mount: Mount) -> Iterator[Gap]:
        entity, item = mount.entity, mount.item
        yield from mount.gaps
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
            yield from self._key_gaps(entity, item)
        if item[0] in TYPED_SECTIONS:
            yield from self._field_gaps(entity, item)
        elif item[0] == "resource_changes" and entity.schema is None and self._stack.plan is None:
            yield from self._omission_gaps(entity, (*item, "change", "after_unknown"))

    def _key_gaps(self, entity: Entity, item: AttributePath) -> Iterator[Gap]:
        hole = Hole((), entity.stand_in)
        if item[0] in ("resource_changes", "planned_values") and entity.address.endswith(ANY_KEY):
            yield Gap("key", (*item, "index"), entity, hole, Vague())
        for name in ADDRESS_FIELDS:
            if ANY_KEY in (entity.address if name == "address" else entity.module):
                yield Gap("key", (*item, name, SPELT), entity, hole, Vague())

    def _omission_gaps(self, entity: Entity, flags: AttributePath) -> Iterator[Gap]:
        """Only its provider knows whether it fills in an argument that is left out."""
        for name in self._unwritten(entity, flags):
            reason = (
                f"{name} is left out, and only a plan or a schema of {entity.type} tells if it is computed"
            )
            yield Gap("omission", (*flags, name), entity, Hole((name,), frozenset()), Vague(), reason=reason)

    def _unwritten(self, entity: Entity, place: AttributePath) -> list[Key]:
        """The names that are read at the place, and that the entity is not known to have."""
        written = {*entity.values, *entity.read_only, *(hole.path[0] for hole in entity.holes if hole.path)}
        return sorted(self._root.follow(place).named - written, key=str)

    def _value_gaps(self, entity: Entity, hole: Hole, path: AttributePath) -> Iterator[Gap]:
        if hole.pieces and (cursor := self._root.follow(path)).is_read:
            self._sent.put(path, as_sent(hole.pieces))
            self.has_placeholders = True
            for part in open_parts(hole.pieces, cursor):
                yield Gap("text", (*path, *part.path), entity, hole._replace(causes=part.causes), part.marker)
            return
        index = hole.path[-1] if hole.path else None
        if not isinstance(index, int) or hole.is_there:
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
            yield from open_refs(entity, (*item, "refs"), cursor.step("refs"), self._stack)
        if "referrers" in cursor.named and entity.section in LINKED_SECTIONS:
            yield from self._referrers.open(entity, (*item, "referrers"), cursor.step("referrers"))


def _places(value: Json, pattern: Pattern, path: AttributePath) -> Iterator[tuple[AttributePath, Json]]:
    if not pattern:
        yield path, value
        return
    for key, item in entries(value):
        if pattern[0] in (None, key):
            yield from _places(item, pattern[1:], (*path, key))


def _add_twin(document: Overlay, path: AttributePath, stand_in: Json) -> None:
    """A further instance, for rules that compare one with the others."""
    if isinstance(stand_in, dict) and stand_in.get("address") is not None and path[0] not in CONFTEST_VIEWS:
        stand_in = {**stand_in, "address": f"{stand_in['address']}[twin]"}
    key = f"{path[-1]}[twin]" if isinstance(path[-1], str) else len(document.get(path[:-1]))
    document.put((*path[:-1], key), Perhaps(entry=stand_in))


def _doubt_holders(document: Overlay, stand_ins: list[AttributePath]) -> None:
    """In conftest's view, a name or a type that has only stand-ins may not be there either."""
    holders = {path[:end] for path in stand_ins if path[0] in CONFTEST_VIEWS for end in range(2, len(path))}
    for path in sorted(holders, key=len, reverse=True):
        if isinstance(holder := document.get(path), dict | list) and not is_surely_there(holder):
            document.put(path, Perhaps(entry=holder))


def _flag_of(gap: Gap) -> AttributePath | None:
    """The place in `unknown` or `after_unknown` that tells a rule of the gap."""
    if gap.path[0] == "resource_changes":
        return (*gap.path[:3], "after_unknown", *gap.path[4:])
    return (*gap.path[:FIELD_AT], "unknown") if gap.path[0] in TYPED_SECTIONS else None
