"""Gaps in the links between entities: what an unknown may refer to, and referrers that may not exist."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from policy_gate.model.stack import AttributePath, Entity, Hole, Link, Stack
from policy_gate.rego.input.patterns import Cursor
from policy_gate.rego.input.uncertain import SOMETHING, Perhaps, Vague, Within
from policy_gate.rego.reads.shape import LINKED_SECTIONS

_ANY_LINK = Perhaps(entry=dict.fromkeys(Link._fields, SOMETHING))
_MOST_CANDIDATES = 4  # more than this for one attribute count as one that could be any of them


class Gap(NamedTuple):
    """A place in the input that is not certain. By kind, it is:

    value            an unknown argument
    text             a text that is partly known, or an unknown within it
    read_only        an attribute that only the provider sets, such as `id`
    origin           the `origins` entry of an unknown
    instance         a stand-in, which may be any number of instances
    key              the `index` of a stand-in, or that part of its address
    pick             an instance that a rule picks by address or position, and that a stand-in may become
    link             a link that an unknown argument may make
    name             a link that a literal may make, if it is the unknown name of another resource
    linked_instance  a link from a stand-in
    omission         whether the provider fills in an omitted argument, of a type that we have no facts on;
                     or an instance that the rule passes over. What the rule does find stands
    shape            a list of blocks that the rule takes for one block
    lack             something that the rule reads and this kind of input never has
    """

    kind: Literal[
        "value",
        "text",
        "read_only",
        "origin",
        "instance",
        "key",
        "pick",
        "link",
        "name",
        "linked_instance",
        "omission",
        "shape",
        "lack",
    ]
    path: AttributePath  # in the input
    entity: Entity  # which the gap may leave undecided
    hole: Hole
    marker: Vague
    source: Entity | None = None  # the other end of a link
    reason: str = ""  # why a lack leaves the rule undecided


def dotted(path: AttributePath) -> str:
    return ".".join(key for key in path if isinstance(key, str))


def type_names(entity: Entity, old_names: Collection[str]) -> list[str]:
    """The types under which the input files the entity."""
    return [entity.type, entity.written_type] if entity.written_type in old_names else [entity.type]


def open_refs(entity: Entity, refs: AttributePath, cursor: Cursor, stack: Stack) -> Iterator[Gap]:
    lengths = Counter({name: len(links) for name, links in entity.refs.items()})
    for hole in entity.holes:
        if not hole.linked:
            attribute = dotted(hole.path)
            prefix = f"{attribute}." if attribute else ""
            within = sorted(name for name in map(str, cursor.named) if name.startswith(prefix))
            for name in (attribute, *within):
                yield Gap("link", (*refs, name, lengths[name]), entity, hole, _ANY_LINK)
                lengths[name] += 1
    for name, link in entity.may_name:
        target = stack.entities[link.address]
        if unknown := target.open_name(link.attribute):
            yield Gap("name", (*refs, name, lengths[name]), entity, unknown, _ANY_LINK, target)
            lengths[name] += 1


class _Candidate(NamedTuple):
    """A referrer that there may be."""

    attribute: str
    holder: Entity  # of the hole that leaves it open
    hole: Hole
    address: str | Vague = SOMETHING
    section: str | None = None  # the referrer's, if that is not the holder


@dataclass
class _Unlinked:
    """The entities of one type that might refer to something without a link to show it, by attribute."""

    unknown: dict[str, list[tuple[Entity, Hole]]] = field(default_factory=dict)
    literal: dict[str, Entity] = field(default_factory=dict)
    naming: dict[tuple[str, Link], Entity] = field(default_factory=dict)

    def add(self, entity: Entity) -> None:
        for hole in entity.holes:
            if not hole.linked:
                self.unknown.setdefault(dotted(hole.path), []).append((entity, hole))
        for name, value in entity.values.items():
            if isinstance(value, str) and name not in entity.refs:
                self.literal.setdefault(name, entity)
        self.naming.update((named, entity) for named in entity.may_name)

    def candidates(self, target: Entity) -> Iterator[_Candidate]:
        for name, found in self.unknown.items():
            if len(found) <= _MOST_CANDIDATES:
                others = ((source, hole) for source, hole in found if source is not target)
                yield from (_Candidate(name, source, hole, source.address) for source, hole in others)
            else:
                yield _Candidate(name, *(found[-1] if found[0][0] is target else found[0]))
        named = set()
        for (name, link), namer in self.naming.items():
            if link.type == target.type and (unknown := target.open_name(link.attribute)):
                named.add(name)
                yield _Candidate(name, target, unknown, section=namer.section)
        for hole in target.holes:  # a literal may be the target's name, if that is unknown
            source = self.literal.get(dotted(hole.path))
            if source and source.type != target.type and not hole.linked and dotted(hole.path) not in named:
                yield _Candidate(dotted(hole.path), target, hole, section=source.section)


class Referrers:
    def __init__(self, stack: Stack, old_names: Collection[str]) -> None:
        self._entities = stack.entities
        self._old_names = old_names

    def open(self, entity: Entity, referrers: AttributePath, cursor: Cursor) -> Iterator[Gap]:
        lengths: Counter[str] = Counter()
        for link in entity.referrers:
            source = self._entities.get(link.address)
            for type in type_names(source, self._old_names) if source else [link.type]:
                if source and source.stand_in:
                    path = (*referrers, type, lengths[type])
                    yield Gap("linked_instance", path, entity, Hole((), source.stand_in), Vague(), source)
                lengths[type] += 1
        for type in self._unlinked if cursor.reads_any_key else sorted(self._unlinked.keys() & cursor.named):
            for index, one in enumerate(self._unlinked[type].candidates(entity), lengths[type]):
                entry = {
                    "section": one.section or one.holder.section,
                    "type": type,
                    "address": one.address,
                    "attribute": Within(defined=True, name=one.attribute),
                }
                kind: Literal["link", "name"] = "name" if one.section else "link"
                yield Gap(kind, (*referrers, type, index), entity, one.hole, Perhaps(entry=entry), one.holder)

    @cached_property
    def _unlinked(self) -> dict[str, _Unlinked]:
        by_type: dict[str, _Unlinked] = {}
        for entity in self._entities.values():
            for type in type_names(entity, self._old_names) if entity.section in LINKED_SECTIONS else ():
                by_type.setdefault(type, _Unlinked()).add(entity)
        return by_type
