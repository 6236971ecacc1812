"""A stack as the built-in rules see one sister's part of it, and the way back to what the user wrote."""

import json
from collections.abc import Callable, Container, Mapping
from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

from policy_gate.limits import check_deadline
from policy_gate.model.stack import (
    AttributePath,
    Entity,
    GivenSecret,
    Hole,
    Json,
    Link,
    Place,
    Recipe,
    Share,
    Stack,
    Step,
    ValueOrigin,
    names_of,
)
from policy_gate.source import Span
from policy_gate.terraform.provider.model import AttributeFacts
from policy_gate.terraform.provider.names import NAMING_ATTRIBUTES, NameDirectory, strings_in, value_at
from policy_gate.terraform.provider.profile import BASE, default_provider
from policy_gate.terraform.provider.sisters.mapping import Setting, TypeMapping, facts_at
from policy_gate.terraform.provider.sisters.profiles import Sister, sister_of
from policy_gate.terraform.provider.sisters.values import Respelt, written_path
from policy_gate.values.marks import Cause
from policy_gate.values.types import SetType

# Before a type or an argument that has no counterpart. No rule can name it, yet it may refer to something.
_UNMAPPED = "unmapped:"
_LINKED = ("resources", "data_sources")


class Original(NamedTuple):
    entity: Entity
    mapping: TypeMapping
    doubt: frozenset[Cause] = frozenset()  # why it is unknown whether this part of the entity is there

    def path(self, path: AttributePath) -> AttributePath | None:
        """Where a path into the translated entity is written. None if it has no counterpart."""
        if path and str(path[0]).startswith(_UNMAPPED):
            unmapped = str(path[0]).removeprefix(_UNMAPPED)
            return next((hole.path for hole in self.entity.holes if _dotted(hole.path) == unmapped), ())
        own = self.mapping.own_path(path)
        if own is None:
            return None
        own = written_path(self.entity.values, own)
        counterpart = self.mapping.counterpart(names_of(path))
        if counterpart and isinstance(counterpart.base.type, SetType) and isinstance(index := own[-1], int):
            items = value_at(self.entity.values, own[:-1]) or []
            firsts = [at for at, item in enumerate(items) if None in items or items.index(item) == at]
            return (*own[:-1], firsts[index]) if index < len(firsts) else own
        return own


def own_settings(entity: Entity, path: AttributePath, value: Json) -> list[Setting] | None:
    """What to set on an entity to the effect of setting a base provider's path to a value.

    It is that very setting unless the entity is a sister's, and None if no plain setting has that effect.
    """
    sister = sister_of(entity)
    if sister is None:
        return [(path, value)]
    settings = sister.mapping(entity.section, entity.type).own_settings(path, value)
    return settings and [(written_path(entity.values, own), item) for own, item in settings]


def sisters_in(stack: Stack) -> list[Sister]:
    return list(dict.fromkeys(filter(None, map(sister_of, stack.entities.values()))))


class Translation:
    def __init__(self, stack: Stack, sister: Sister) -> None:
        self.sister = sister
        self.originals: dict[str, Original] = {}  # by their addresses in the translated stack
        self.newer: set[Cause] = set()  # for each argument that is written although the profile lacks it
        self._written = stack
        self._entities: dict[str, Entity] = {}
        own = {one.address: one for one in stack.entities.values() if sister_of(one) is sister}
        self._mappings = {address: sister.mapping(one.section, one.type) for address, one in own.items()}
        default = default_provider(stack.entities, sister.name)
        self._addresses = {default.address: f"provider.{BASE}"} if default else {}
        for entity in stack.entities.values():
            check_deadline()
            if mapping := self._mappings.get(entity.address):
                for number, part in enumerate((mapping, *mapping.parts)):
                    self._add(entity, part, f"{entity.address}.part{number}" if number else entity.address)
            elif entity.section in _LINKED:
                self._add_foreign(entity)
            elif entity.section == "variables":
                self._entities[entity.address] = entity
        self._link()
        explainer = _Explainer(stack, self.originals)
        self.stack = replace(stack, entities=self._entities, explainer=explainer, extras=None, plan=None)

    def with_written_addresses(self, text: str) -> str:
        for address, original in self.originals.items():
            if address != original.entity.address and address in text:
                text = text.replace(address, original.entity.address)
        return text

    def _add(self, entity: Entity, mapping: TypeMapping, address: str) -> None:
        respelt = Respelt(entity, mapping)
        is_there = respelt.is_on(mapping.when) if mapping.when else self._is_used_as(entity, mapping)
        if not is_there:
            return
        doubt = is_there.causes if isinstance(is_there, Hole) else frozenset()
        address = self._addresses.get(address, address)
        self.originals[address] = Original(entity, mapping, doubt)
        self.newer |= respelt.newer
        mapped = mapping.base_names.keys()
        others = [] if mapping.is_part else _unmapped_holes(entity, mapped)
        self._entities[address] = replace(
            entity,
            address=address,
            type=mapping.base,
            written_type=mapping.base,
            values=respelt.values,
            holes=[*map(self._without_false_promise, respelt.holes), *others],
            sensitive=respelt.sensitive,
            read_only=mapping.base_facts.read_only - respelt.values.keys(),
            left_to_provider=frozenset(),
            schema=mapping.base_facts,
            provider=self._addresses.get(entity.provider, entity.provider),
            stand_in=entity.stand_in | doubt,
            refs=self._refs(entity, mapping),
            referrers=[],
            may_name=[
                (name, self._translated(link))
                for attribute, link in entity.may_name
                for name in _base_names(mapping, attribute)
            ],
        )

    def _is_used_as(self, entity: Entity, mapping: TypeMapping) -> bool | Hole:
        use = mapping.when_used_as
        if not use or any((link.type, link.attribute) == use for link in entity.referrers):
            return True
        users = (one for one in self._written.entities.values() if one.type == use[0])
        unlinked = (hole for one in users for hole in one.holes if not hole.linked)
        return next((hole for hole in unlinked if _dotted(hole.path) == use[1]), False)

    def _add_foreign(self, entity: Entity) -> None:
        """Another provider's resource matters only for what it may refer to."""
        self._entities[entity.address] = Entity(
            entity.section,
            entity.address,
            _UNMAPPED + entity.type,
            entity.name,
            entity.module,
            {},
            _unmapped_holes(entity, ()),
            stand_in=entity.stand_in,
            refs=self._refs(entity, None),
        )

    def _without_false_promise(self, hole: Hole) -> Hole:
        """Without facts, any omitted argument of another resource looked like one that its provider sets."""
        for cause in hole.causes if hole.is_there and not hole.pieces else ():
            address, _, name = cause.subject.rpartition(".")
            facts = facts_at(self._mappings[address].facts, (name,)) if address in self._mappings else None
            if cause.kind == "computed" and isinstance(facts, AttributeFacts) and not facts.computed:
                return hole._replace(is_set=False, may_be_empty=False)
        return hole

    def _refs(self, entity: Entity, mapping: TypeMapping | None) -> dict[str, list[Link]]:
        refs: dict[str, list[Link]] = {}
        for attribute, links in entity.refs.items():
            names = _base_names(mapping, attribute) if mapping else []
            for name in names or ([] if mapping and mapping.is_part else [_UNMAPPED + attribute]):
                refs.setdefault(name, []).extend(map(self._translated, links))
        return refs

    def _translated(self, link: Link) -> Link:
        mapping = self._mappings.get(link.address)
        if mapping is None:
            return link._replace(type=_UNMAPPED + link.type)
        return link._replace(
            type=mapping.base, attribute=[*_base_names(mapping, link.attribute), link.attribute][0]
        )

    def _link(self) -> None:
        """Add the links that literal names make, and then the other end of every link."""
        directory = NameDirectory(self._entities)
        for entity in self._entities.values():
            check_deadline()
            self._drop_other_names(entity)
            linked = (path for path, _ in strings_in(entity.values, ()) if self._names(entity, path))
            for path, target in directory.named_by(entity, set(linked)):
                other = self._entities[target.address]
                link = Link(other.section, other.type, other.address, target.attribute)
                if other is not entity and link not in entity.refs.setdefault(_dotted(path), []):
                    entity.refs[_dotted(path)].append(link)
            for attribute, links in entity.refs.items() if entity.section in _LINKED else ():
                for address in dict.fromkeys(
                    link.address for link in links if link.address in self._entities
                ):
                    referrer = Link(entity.section, entity.type, entity.address, attribute)
                    self._entities[address].referrers.append(referrer)

    def _name_of(self, link: Link) -> Json:
        """The name that the link reads, if it reads one and that is known."""
        is_name = NAMING_ATTRIBUTES.get(link.type) == link.attribute
        return self._entities[link.address].values.get(link.attribute) if is_name else None

    def _names(self, entity: Entity, path: AttributePath) -> bool:
        links = entity.refs.get(_dotted(path), ())
        return any(self._name_of(link) == value_at(entity.values, path) for link in links)

    def _drop_other_names(self, entity: Entity) -> None:
        """Where a name is expected, "${bucket}-logs" names another bucket."""
        for attribute in [name for name in entity.refs if NameDirectory.expects_name(tuple(name.split(".")))]:
            if any(_dotted(hole.path) == attribute for hole in entity.holes):
                continue
            texts = [text for path, text in strings_in(entity.values, ()) if _dotted(path) == attribute]
            names = [None, *(name.strip() for text in texts for name in text.split(","))]
            entity.refs[attribute] = [link for link in entity.refs[attribute] if self._name_of(link) in names]
            if not entity.refs[attribute]:
                del entity.refs[attribute]


class _Explainer:
    def __init__(self, stack: Stack, originals: Mapping[str, Original]) -> None:
        self._explainer, self._originals, self._mask = stack.explainer, originals, stack.masker.mask

    def _back(self, address: str, path: AttributePath) -> tuple[str, AttributePath]:
        original = self._originals.get(address)
        return (original.entity.address, original.path(path) or ()) if original else (address, ())

    def place(self, address: str, path: AttributePath) -> Place | None:
        return self._explainer.place(*self._back(address, path))

    def trace(self, address: str, path: AttributePath) -> list[Step]:
        return self._explainer.trace(*self._back(address, path))

    def given_secrets(self, address: str, path: AttributePath) -> list[GivenSecret]:
        return self._explainer.given_secrets(*self._back(address, path))

    def origin(self, address: str, path: AttributePath) -> ValueOrigin:
        address, path = self._back(address, path)
        return self._explainer.origin(address, path) if path else "computed"

    def shares(self, is_waived: Callable[[Step], bool | None]) -> Callable[[str, AttributePath], Share]:
        share = self._explainer.shares(is_waived)
        return lambda address, path: share(*self._back(address, path))

    def recipes(self, moved: Mapping[str, str]) -> Callable[[str, AttributePath], Recipe]:
        recipe = self._explainer.recipes(moved)

        def of_unknown(address: str, path: AttributePath) -> Recipe:
            """One unknown here, such as a policy made of statements, may stand for several."""
            written, own = self._back(address, path)
            holes = self._originals[address].entity.holes if own else ()
            paths = [hole.path for hole in holes if hole.path[: len(own)] == own[: len(hole.path)]]
            parts = [recipe(written, one) for one in paths or [own]]
            if path and address in self._originals and own not in paths:
                parts.append(self._known_part(self._originals[address].entity, own or path))
            public, full, document, guards, are_references, hidden = zip(*parts, strict=True)
            return Recipe(
                *("".join(public), "".join(full), "".join(document), "".join(guards)),
                is_reference=all(are_references),
                hidden=frozenset().union(*hidden),
            )

        return of_unknown

    def _known_part(self, entity: Entity, path: AttributePath) -> Recipe:
        """Such as the other statements of a policy, or an argument that the profile cannot interpret."""
        value = value_at(entity.values, path)
        sides = entity.without_secrets(value, path, self._mask), value
        public, full = (sha256(json.dumps(each, sort_keys=True).encode()).hexdigest() for each in sides)
        return Recipe(public, full)

    def enclosing(self, address: str, path: AttributePath) -> list[Span]:
        return self._explainer.enclosing(*self._back(address, path))


def _dotted(path: AttributePath) -> str:
    return ".".join(names_of(path))


def _base_names(mapping: TypeMapping, attribute: str) -> list[str]:
    """The keys within an attribute, as in `tags.owner`, go with it."""
    names = attribute.split(".")
    for length in range(len(names), 0, -1):
        for_this = mapping.base_names.get(".".join(names[:length]), [])
        within = (one for one in for_this if length == len(names) or _is_value(mapping, one))
        if found := [".".join([one, *names[length:]]) for one in within]:
            return found
    return []


def _is_value(mapping: TypeMapping, dotted: str) -> bool:
    counterpart = mapping.counterpart(tuple(dotted.split(".")))
    return counterpart is not None and counterpart.form == "value"


def _unmapped_holes(entity: Entity, mapped: Container[str]) -> list[Hole]:
    unlinked = (hole for hole in entity.holes if not hole.linked and _dotted(hole.path) not in mapped)
    return list({hole._replace(path=(_UNMAPPED + _dotted(hole.path),), pieces=()): None for hole in unlinked})
