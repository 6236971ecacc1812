"""Finds which entities refer to which, once, so that rules need no joins.

Only what is certain becomes a link. An unknown that might refer to something stays an unlinked hole.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from policy_gate.limits import check_deadline
from policy_gate.model.stack import AttributePath, Entity, Hole, Link, names_of
from policy_gate.terraform.export import References
from policy_gate.terraform.provider.names import (
    ID_ATTRIBUTES,
    NAMING_ATTRIBUTES,
    NameDirectory,
    assigns_ids,
    last_name,
    strings_in,
    value_at,
    values_at,
)
from policy_gate.terraform.provider.profile import has_sister_prefix
from policy_gate.values.marks import UNDETERMINED, WITH_TEXT, Cause, Marks, Reference, altered

_FEW_REFERENCES = 16  # more than this on one value came from the collection that it was taken out of
# What these give is made of their arguments, so a reference to one says nothing of what is meant.
_RELAYS = frozenset({"terraform_data", "null_data_source", "random_shuffle", "template_file"})
CARRIERS = ("triggers", "keepers")  # maps of utility resources, which hold whatever they are given
_Name: TypeAlias = str | frozenset[Cause] | None  # an unknown one goes by its causes


def link(
    entities: Mapping[str, Entity], references: Mapping[str, References], waiting: Container[str] = ()
) -> None:
    """Fill in `refs`, `referrers` and `Hole.linked`. `waiting` has the data sources under a `depends_on`."""
    linker = _Linker(entities)
    names = NameDirectory(entities)
    for entity in entities.values():
        check_deadline()
        marked = references.get(entity.address, {})
        found = linker.through_holes(entity, marked)
        if marked:
            found += linker.through_known_values(entity, marked)
        found += names.named_by(entity, {path for path, target in found if linker.is_name(target)})
        if found:
            _record(entity, found, entities)
    _open_indirect(entities, waiting)
    if any("eip" in type or "floatingip" in type for type in {one.type for one in entities.values()}):
        from policy_gate.terraform.provider.owners import Owners

        for binder, attribute, owners in Owners(entities).bound():
            _record(binder, [((attribute,), owner) for owner in owners], entities)


def _open_indirect(entities: Mapping[str, Entity], waiting: Container[str]) -> None:
    """What a data source finds may be a resource of this very stack, so a link to it settles nothing."""
    lookups = [one for one in entities.values() if one.section == "data_sources" and one.referrers]
    names: dict[str, set[_Name]] = defaultdict(set)
    for entity in entities.values() if lookups else ():
        if entity.section == "resources":
            names[entity.type].add(_name_of(entity))
    indirect = {one.address for one in lookups if _may_find_own(one, names, one.address in waiting)}
    for address in {link.address for lookup in indirect for link in entities[lookup].referrers}:
        check_deadline()
        entity = entities[address]
        opened = {name for name, links in entity.refs.items() if any(to.address in indirect for to in links)}
        entity.holes = [
            hole._replace(linked=False) if ".".join(names_of(hole.path)) in opened else hole
            for hole in entity.holes
        ]


def _may_find_own(lookup: Entity, names: Mapping[str, set[_Name]], waits: bool) -> bool:
    """`names` has the names of the stack's resources, by type."""
    used = {link.type for links in lookup.refs.values() for link in links}
    if not assigns_ids(lookup.type) and used:  # such as a program, which may hand back what it is given
        return True
    name = _name_of(lookup)
    return any(
        kind in used or (name and name in names[kind]) or (waits and _may_match(name, names[kind]))
        for kind in (lookup.type, lookup.type.removesuffix("s"))
        if kind in names
    )


def _may_match(name: _Name, names: set[_Name]) -> bool:
    """Many of the cloud's searches find any name that holds the given one."""
    return not isinstance(name, str) or any(
        name in each if isinstance(each, str) else each is not None for each in names
    )


def _name_of(entity: Entity) -> _Name:
    attribute = NAMING_ATTRIBUTES.get(entity.type, "name")
    if isinstance(name := entity.values.get(attribute), str):
        return name
    return next((hole.causes for hole in entity.holes if hole.path == (attribute,)), None)


def _record(
    entity: Entity, found: list[tuple[AttributePath, Reference]], entities: Mapping[str, Entity]
) -> None:
    dotted = ((".".join(step for step in path if isinstance(step, str)), target) for path, target in found)
    seen = set()
    for attribute, reference in sorted(set(dotted)):
        target = entities[reference.address]
        if target is entity:
            continue
        entity.refs.setdefault(attribute, []).append(
            Link(target.section, target.type, target.address, reference.attribute)
        )
        # An output or a module argument passes a value on; it does not use the resource.
        if entity.section in ("resources", "data_sources") and (attribute, target.address) not in seen:
            seen.add((attribute, target.address))
            target.referrers.append(Link(entity.section, entity.type, entity.address, attribute))


@dataclass
class _Candidates:
    """The attributes that one set of marks names, by what would show that a value came from them.

    Functions give their result the marks of all their arguments, so a mark alone proves nothing.
    """

    known: list[Reference] = field(default_factory=list)
    by_text: dict[str, list[Reference]] = field(default_factory=lambda: defaultdict(list))
    by_cause: dict[Cause, list[Reference]] = field(default_factory=lambda: defaultdict(list))


class _Linker:
    def __init__(self, entities: Mapping[str, Entity]) -> None:
        self._entities = entities
        self._candidates: dict[Marks, _Candidates] = {}

    def is_name(self, reference: Reference) -> bool:
        return NAMING_ATTRIBUTES.get(self._entities[reference.address].type) == self._holder_of(reference)

    def _holder_of(self, reference: Reference) -> str:
        """The attribute that holds the value: a bucket's `id` is its `bucket`, if that is known."""
        target = self._entities[reference.address]
        name = ID_ATTRIBUTES.get(target.type, "")
        return name if reference.attribute == "id" and name in target.values else reference.attribute

    def through_holes(self, entity: Entity, marked: References) -> list[tuple[AttributePath, Reference]]:
        found, holes = [], []
        for hole in entity.holes:
            above = (hole.path[:length] for length in range(len(hole.path) + 1))
            mark_sets = [marked[path] for path in above if path in marked]
            targets, is_settled = self._targets(hole, mark_sets)
            targets = [target for target in targets if target.address != entity.address]
            found += [(hole.path, target) for target in targets]
            is_free = any(WITH_TEXT in marks for marks in mark_sets) or not all(
                assigns_ids(self._entities[target.address].type) for target in targets
            )
            holes.append(hole._replace(linked=is_settled, has_free_text=is_free) if targets else hole)
        if found:
            entity.holes = holes
        return found

    def _targets(self, hole: Hole, mark_sets: list[Marks]) -> tuple[list[Reference], bool]:
        """What the hole refers to, if that accounts for all its causes, and whether it can mean no other."""
        if any(UNDETERMINED in marks for marks in mark_sets):
            return [], False
        is_settled = True
        targets: list[Reference] = []
        others: set[Reference] = set()
        for cause in hole.causes:
            # The attribute referred to may be unknown for a cause of its own, such as a variable.
            passing_on = {
                reference for marks in mark_sets for reference in self._index(marks).by_cause.get(cause, ())
            }
            others |= self._only_made_from(hole, passing_on, mark_sets)
            passing_on -= others
            kinds = {(self._entities[target.address].type, target.attribute) for target in passing_on}
            explained = list(passing_on) if len(kinds) == len(passing_on) else []
            if computed := self._computed_attribute(cause):
                if self._entities[computed.address].type in _RELAYS and computed.attribute != "id":
                    return [], False
                others |= self._only_made_from(hole, {computed}, mark_sets)
                explained += {computed} - others
            if not explained:
                return [], False
            targets += explained
            is_settled &= not all(map(self._only_hands_on, explained))
        return [] if others and not any(map(self._holds_name, targets)) else targets, is_settled

    def _only_hands_on(self, reference: Reference) -> bool:
        """Whether the attribute may stand for another resource, as a listener's `loadbalancer_id` does."""
        target, names = self._entities[reference.address], tuple(reference.attribute.split("."))
        kind = "_" + names[-1].removesuffix("_id")
        if names == ("id",) or target.type.endswith(kind):
            return False
        if names[0] in CARRIERS:
            return True
        if any(names_of(hole.path) == names for hole in target.holes):
            return _holds_ids(names) or names[-1] == "address"
        return target.section == "resources" and names[-1].endswith("_id") and kind in self._kinds

    @cached_property
    def _kinds(self) -> set[str]:
        """The endings of the types that the stack declares."""
        types = {each.type for each in self._entities.values() if each.section == "resources"}
        return {type[at:] for type in types for at, letter in enumerate(type) if letter == "_"}

    def _only_made_from(self, hole: Hole, used: set[Reference], mark_sets: list[Marks]) -> set[Reference]:
        """Where a name is expected, "${bucket}-logs" names another bucket."""
        if not NameDirectory.expects_name(hole.path):
            return set()
        changed = (one for one in used if any(altered(one.address) in marks for marks in mark_sets))
        return set(filter(self._holds_name, changed))

    def _holds_name(self, reference: Reference) -> bool:
        """Whether the attribute is the name by which others know its entity, on any of the clouds."""
        target, attribute = self._entities[reference.address], reference.attribute
        type = target.type
        if has_sister_prefix(type):
            from policy_gate.terraform.provider.sisters.profiles import sister_of

            if sister := sister_of(target):
                type = sister.mapping(target.section, type).base
        return attribute == NAMING_ATTRIBUTES.get(type) or (attribute == "id" and type in ID_ATTRIBUTES)

    def _computed_attribute(self, cause: Cause) -> Reference | None:
        if cause.kind not in ("computed", "data"):
            return None
        address = cause.subject
        while address and address not in self._entities:
            address = address.rpartition(".")[0]
        attribute = cause.subject[len(address) + 1 :]
        return Reference(address, attribute.partition("[")[0].partition(".")[0]) if address else None

    def through_known_values(
        self, entity: Entity, marked: References
    ) -> Iterator[tuple[AttributePath, Reference]]:
        for path, marks in marked.items():
            value = value_at(entity.values, path)
            candidates = self._index(marks)
            if value is None or not candidates.known:
                continue
            strings = list(strings_in(value, path))
            equal = [(at, target) for at, text in strings for target in candidates.by_text.get(text, ())]
            yield from equal
            if not equal and len(candidates.known) <= _FEW_REFERENCES:
                yield from self._derived(candidates, path, strings)

    def _derived(
        self, candidates: _Candidates, path: AttributePath, strings: list[tuple[AttributePath, str]]
    ) -> Iterator[tuple[AttributePath, Reference]]:
        """Links from a value that is made from an attribute, not equal to it."""
        within = [
            (at, target)
            for part, targets in candidates.by_text.items()
            for at, text in strings
            if part in text
            for target in targets
        ]
        if _holds_ids(path):  # no ID is worked out from a port or a name, so those only chose it
            within = [(at, to) for at, to in within if _holds_ids(tuple(to.attribute.split(".")))]
        elif not within and len(candidates.known) == 1:
            within = [(path, candidates.known[0])]
        # Where a name is expected, "${bucket}-logs" names another bucket.
        return ((at, to) for at, to in within if not (self.is_name(to) and NameDirectory.expects_name(at)))

    def _index(self, marks: Marks) -> _Candidates:
        if (candidates := self._candidates.get(marks)) is not None:
            return candidates
        check_deadline()
        candidates = self._candidates[marks] = _Candidates()
        for mark in marks:
            if not isinstance(mark, Reference) or (target := self._entities.get(mark.address)) is None:
                continue
            if values := values_at(target.values, self._holder_of(mark)):
                candidates.known.append(mark)
                for text in {text for _, text in strings_in(values, ()) if text}:
                    candidates.by_text[text].append(mark)
            names = tuple(mark.attribute.split("."))
            for hole in target.holes:
                if hole.path[:1] == names[:1] and names_of(hole.path)[: len(names)] == names:
                    for cause in hole.causes:
                        candidates.by_cause[cause].append(mark)
        return candidates


def _holds_ids(path: AttributePath) -> bool:
    return last_name(path).rpartition("_")[2] in ("id", "ids", "uuid")
