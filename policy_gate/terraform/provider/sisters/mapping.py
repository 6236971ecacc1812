"""How a sister's type corresponds to one of the base provider's. docs/sister-clouds.md has the format."""

import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from policy_gate.model.stack import AttributePath, Json
from policy_gate.terraform.provider.model import AttributeFacts, BlockFacts
from policy_gate.terraform.provider.table import builtin_table, read_members
from policy_gate.values.types import ANY, BOOL, NUMBER, STRING

Names: TypeAlias = tuple[str, ...]  # a path without its list indices
Setting: TypeAlias = tuple[AttributePath, Json]

_NO_FACTS = BlockFacts({}, {})
_UNTYPED = AttributeFacts(ANY)


class Counterpart(NamedTuple):
    """Where one of the base type's arguments is in the sister's type. By form, it is there as:

    value      an attribute
    blocks     blocks, one for one
    presence   anything, which stands for true if it is set
    reference  anything, of which only what it refers to counts
    document   blocks, which stand for the statements of a JSON policy
    """

    form: Literal["value", "blocks", "presence", "reference", "document"]
    source: Names  # from the enclosing block, through the first of any blocks on the way
    own: AttributeFacts = _UNTYPED
    base: AttributeFacts = _UNTYPED
    members: Mapping[str, "Counterpart"] = {}
    values: Mapping[str, Json] = {}  # by the sister's value as text, what it means where that differs
    only_if: Names = ()  # a switch without which it counts as omitted
    switches: Mapping[str, Json] = {}  # other arguments, and the value that each stands for when it is on
    keys: Mapping[str, str] = {}  # of a statement, and the argument that holds each
    key: Names = ()  # if it is one entry of a map
    only_with: Mapping[str, str] = {}  # other entries of that map, without which it counts as omitted

    @property
    def steps(self) -> AttributePath:
        return (*through_first(self.source), *self.key)


def as_text(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def through_first(names: Names) -> AttributePath:
    return tuple(step for name in names for step in (0, name))[1:]


def facts_at(facts: BlockFacts, names: Names) -> BlockFacts | AttributeFacts | None:
    for name in names[:-1]:
        facts = facts.blocks.get(name, _NO_FACTS)
    return (facts.blocks.get(names[-1]) or facts.attributes.get(names[-1])) if names else facts


class TypeMapping:
    """Only what the profile states counts. An argument that it does not mention has no counterpart."""

    def __init__(self, section: str, name: str, entry: Mapping[str, Any], facts: BlockFacts | None = None):
        self.section, self.name = section, name
        self.base: str = entry["is"]
        self.advice: Mapping[str, str] = entry.get("advice", {})
        # The base type's arguments that the sister lacks, while it acts as if they were omitted.
        self.lacks = frozenset(tuple(one.split(".")) for one in entry.get("lacks", ()))
        self.except_rules = frozenset(entry.get("except_rules", ()))
        # A part is there only if this argument is set, or if another type's argument refers to the resource.
        self.when: Names = tuple(entry["when"].split(".")) if "when" in entry else ()
        self.when_used_as: Names = tuple(entry.get("when_used_as", ()))
        self.is_part = facts is not None
        self._entry, self._shared_facts = entry, facts

    @cached_property
    def facts(self) -> BlockFacts:
        """Of the sister's type, as far as the profile describes it."""
        return self._shared_facts or read_members(self._entry["has"], self.section)

    @cached_property
    def base_facts(self) -> BlockFacts:
        return builtin_table().block(self.section, self.base) or _NO_FACTS

    @cached_property
    def parts(self) -> list["TypeMapping"]:
        """What the base provider declares as resources of their own, and the sister as arguments."""
        return [TypeMapping(self.section, self.name, one, self.facts) for one in self._entry.get("also", ())]

    @cached_property
    def members(self) -> Mapping[str, Counterpart]:
        return self._members(_NO_FACTS if self.is_part else self.facts, self.facts, self.base_facts, "")

    @cached_property
    def own_names(self) -> Mapping[Names, Names]:
        """For each of the base type's arguments that has a counterpart, the sister's name."""
        return dict(_own_names(self.members, (), ()))

    @cached_property
    def base_names(self) -> Mapping[str, list[str]]:
        """The other way round, and dotted."""
        found: dict[str, list[str]] = {}
        for base, own in self.own_names.items():
            found.setdefault(".".join(own), []).append(".".join(base))
        return found

    def is_lacking(self, names: Names) -> bool:
        return any(names[: len(lacked)] == lacked for lacked in self.lacks)

    def counterpart(self, names: Names) -> Counterpart | None:
        members, found = self.members, None
        for name in names:
            if (found := members.get(name)) is None:
                return None
            members = found.members
        return found

    def own_path(self, path: AttributePath) -> AttributePath | None:
        """Where a path into the base type is in the sister's. None if it has no counterpart."""
        return self._follow(path)[0] if path else through_first(self.when)

    def own_settings(self, path: AttributePath, value: Json) -> list[Setting] | None:
        """What to set in the sister's type, to the effect of setting the base type's path to the value.

        A value of None removes the argument. The answer is None if no plain setting has that effect.
        """
        own, counterpart, block = self._follow(path)
        if own is None or counterpart is None:
            return None
        is_whole = own == (*block, *counterpart.steps)
        if counterpart.form == "presence":
            return None if value else [(own, None)]
        if value is None:  # the sister's default may be the very thing to avoid
            is_alike = counterpart.form != "document" and _default_of(counterpart) == counterpart.base.default
            return [(own, None)] if is_alike or not is_whole else None
        if counterpart.form != "value":
            return None
        if is_whole:
            meanings = (text for text, meaning in counterpart.values.items() if meaning == value)
            value = _as_own(next(meanings, value), counterpart.own)
        switch: list[Setting] = [((*block, *through_first(counterpart.only_if)), True)]
        entries: list[Setting] = [((*own[:-1], key), text) for key, text in counterpart.only_with.items()]
        return [(own, value), *(switch if counterpart.only_if else ()), *entries]

    def _follow(self, path: AttributePath) -> tuple[AttributePath | None, Counterpart | None, AttributePath]:
        """The sister's path, the last counterpart on the way, and the block that holds it."""
        members = self.members
        block: AttributePath = ()
        while path and (found := members.get(str(path[0]))) is not None:
            own = (*block, *found.steps)
            if found.form != "blocks" or len(path) < 3:
                return (*own, *(path[1:] if found.form in ("value", "blocks") else ())), found, block
            members, block, path = found.members, (*own, path[1]), path[2:]
        return None, None, ()

    def _members(
        self, same: BlockFacts, own: BlockFacts, base: BlockFacts, prefix: str
    ) -> dict[str, Counterpart]:
        stated = {
            name.removeprefix(prefix): {"from": how} if isinstance(how, str) else how
            for name, how in self._entry.get("arguments", {}).items()
            if name.startswith(prefix) and "." not in name.removeprefix(prefix)
        }
        # A name that the profile gives another meaning is not also the base type's argument of that name.
        taken = {how.get("from", name).partition(".")[0] for name, how in stated.items() if "key" not in how}
        alike: dict[str, Json] = {
            name: {}
            for name in (*same.attributes, *same.blocks)
            if name not in taken
            and (name in same.blocks) == (name in base.blocks)
            and (name in base.attributes or name in base.blocks or base is _NO_FACTS)
        }
        return {
            name: self._counterpart(name, how, own, base, prefix) for name, how in (alike | stated).items()
        }

    def _counterpart(
        self, name: str, how: Mapping[str, Any], own: BlockFacts, base: BlockFacts, prefix: str
    ) -> Counterpart:
        source = tuple(how.get("from", name).split("."))
        facts = facts_at(own, source)
        if facts is None:
            raise LookupError(f'The profile of {self.name} uses "{".".join(source)}", which is not in `has`')
        declared = base.attributes.get(name, _UNTYPED)
        if "as" in how:
            attribute = facts if isinstance(facts, AttributeFacts) else _UNTYPED
            return Counterpart(how["as"], source, attribute, declared, keys=how.get("keys", {}))
        if isinstance(facts, BlockFacts):
            members = self._members(facts, facts, base.blocks[name], f"{prefix}{name}.")
            return Counterpart("blocks", source, members=members)
        if "key" in how:
            entry = Counterpart("value", source, AttributeFacts(STRING), declared, key=(how["key"],))
            return entry._replace(only_with=how.get("only_with", {}))
        only_if = tuple(how["only_if"].split(".")) if "only_if" in how else ()
        values = {**how.get("values", {}), **dict.fromkeys(how.get("unset", ()))}
        plain = Counterpart("value", source, facts, declared, values=values, only_if=only_if)
        return plain._replace(switches=how.get("switches", {}))


def _own_names(members: Mapping[str, Counterpart], base: Names, own: Names) -> Iterator[tuple[Names, Names]]:
    for name, counterpart in members.items():
        yield (*base, name), (*own, *counterpart.source, *counterpart.key)
        yield from _own_names(counterpart.members, (*base, name), (*own, *counterpart.source))


def _default_of(counterpart: Counterpart) -> Json:
    default = counterpart.own.default
    return None if default is None else counterpart.values.get(as_text(default), default)


def _as_own(value: Json, own: AttributeFacts) -> Json:
    if own.type == STRING and isinstance(value, bool | int | float):
        return as_text(value)
    if own.type in (BOOL, NUMBER) and isinstance(value, str):
        return json.loads(value) if value in ("true", "false") or value.lstrip("-").isdecimal() else value
    return value
