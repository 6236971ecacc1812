"""One entity's arguments as the base provider would spell them, with their unknowns and secrets."""

import json
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import groupby
from typing import cast

from policy_gate.diagnostics import TemplateError
from policy_gate.limits import check_deadline
from policy_gate.model.stack import AttributePath, Entity, Hole, Json, names_of
from policy_gate.terraform.provider.model import AttributeFacts, BlockFacts
from policy_gate.terraform.provider.names import value_at
from policy_gate.terraform.provider.sisters.mapping import (
    Counterpart,
    Names,
    TypeMapping,
    as_text,
    facts_at,
    through_first,
)
from policy_gate.values.convert import convert
from policy_gate.values.marks import Blank, Cause, Pieces
from policy_gate.values.numbers import parse_number
from policy_gate.values.types import ANY, BOOL, ListType, MapType, ObjectType, Primitive, SetType, Type
from policy_gate.values.value import Value


def written_path(values: Json, path: AttributePath) -> AttributePath:
    """In JSON syntax, one block may be written as an object, which has no index."""
    written: list[str | int] = []
    for step in path:
        if not (isinstance(step, int) and isinstance(values, dict)):
            written.append(step)
            values = value_at(values, (step,))
    return tuple(written)


class Respelt:
    def __init__(self, entity: Entity, mapping: TypeMapping) -> None:
        self._entity, self._mapping = entity, mapping
        self._holes_by_name: dict[str | int, list[Hole]] = {}
        self._hole_at = {hole.path: hole for hole in entity.holes}
        for hole in entity.holes:
            self._holes_by_name.setdefault(hole.path[0] if hole.path else "", []).append(hole)
        self.holes: list[Hole] = []
        self.sensitive: list[AttributePath] = []
        self.newer: set[Cause] = set()  # for each argument that is written although the profile lacks it
        self.values = self._body(mapping.members, mapping.base_facts, (), ())

    def is_on(self, names: Names, block: AttributePath = ()) -> bool | Hole:
        """Whether an argument is set and not false, or else the unknown that leaves that open."""
        path = self._written((*block, *through_first(names)))
        value = value_at(self._entity.values, path)
        facts = facts_at(self._mapping.facts, (*names_of(block), *names))
        is_switch = isinstance(facts, AttributeFacts) and facts.type == BOOL
        if hole := self._unknown_at(path):
            return True if hole.is_set and not is_switch else hole
        if isinstance(value, list):
            unknown = [self._hole_at.get((*path, index)) for index in range(len(value))]
            return (
                any(hole is None or hole.is_there for hole in unknown) or next(iter(unknown), None) or False
            )
        if value is None and isinstance(facts, AttributeFacts):
            value = facts.default
        return isinstance(value, dict) or value not in (None, "", False, "false")

    def _written(self, path: AttributePath) -> AttributePath:
        return written_path(self._entity.values, path)

    def _unknown_at(self, path: AttributePath) -> Hole | None:
        """The unknown at the path, or one around it, which promises nothing of what is within."""
        if path in self._hole_at:
            return self._hole_at[path]
        around = (self._hole_at.get(path[:length]) for length in range(len(path)))
        hole = next(filter(None, around), None)
        return Hole(path, hole.causes) if hole and value_at(self._entity.values, path) is None else None

    def _holes_within(self, path: AttributePath) -> list[Hole]:
        holes = [hole for hole in self._holes_by_name.get(path[0], ()) if hole.path[: len(path)] == path]
        return holes or list(filter(None, [self._unknown_at(path)]))

    def _body(
        self, members: Mapping[str, Counterpart], base: BlockFacts, block: AttributePath, to: AttributePath
    ) -> dict[str, Json]:
        check_deadline()
        above = names_of(to)
        body: dict[str, Json] = {
            name: default
            for name, default in base.defaults.items()
            if self._mapping.is_lacking((*above, name))
        }
        for lacked in self._mapping.lacks:
            if (
                lacked[:-1] == above
                and not self._mapping.is_part
                and self._doubt_if_written((*block, lacked[-1]), (*to, lacked[-1]))
            ):
                body.pop(lacked[-1], None)
        for name, counterpart in members.items():
            path = self._written((*block, *counterpart.steps))
            if counterpart.form == "blocks":
                value = self._blocks(counterpart, base.blocks[name], path, (*to, name))
            elif counterpart.form == "document":
                value = self._document(counterpart, path, (*to, name))
            elif counterpart.form == "presence":
                value = self._known(self.is_on(counterpart.source, block), (*to, name))
                value = value if counterpart.base.type == BOOL else value or None
            elif counterpart.form == "reference":
                self.holes += [
                    hole._replace(path=(*to, name), pieces=()) for hole in self._holes_within(path)
                ]
                continue
            elif switch := next((one for one in counterpart.switches if self.is_on((one,), block)), None):
                is_on = self._known(self.is_on((switch,), block), (*to, name))
                value = counterpart.switches[switch] if is_on else None
            elif self._known(self._takes_effect(counterpart, block, path), (*to, name)):
                value = self._value(counterpart, path, (*to, name))
            else:
                continue
            if value is not None:
                body[name] = value
                self._note_secrets(path, (*to, name), is_copy=counterpart.form == "value")
        return body

    def _takes_effect(self, how: Counterpart, block: AttributePath, path: AttributePath) -> bool | Hole:
        for key, text in how.only_with.items():
            if hole := self._unknown_at(entry := (*path[:-1], key)):
                return hole
            if as_text(value_at(self._entity.values, entry)) != text:
                return False
        return not how.only_if or self.is_on(how.only_if, block)

    def _doubt_if_written(self, path: AttributePath, to: AttributePath) -> bool:
        """A later release may have what the profile says is lacking. Nothing tells what it means there."""
        is_written = value_at(self._entity.values, path) not in (None, []) or path in self._hole_at
        if not is_written or facts_at(self._mapping.facts, names_of(path)):
            return False
        causes = self._cause(path, "which is newer than the gate's profile of its provider")
        self.holes.append(Hole(to, causes))
        self.newer |= causes
        return True

    def _cause(self, path: AttributePath, why: str) -> frozenset[Cause]:
        return frozenset({Cause("function", f"{self._entity.address}.{'.'.join(names_of(path))}, {why},")})

    def _known(self, answer: bool | Hole, to: AttributePath) -> bool | None:
        if isinstance(answer, Hole):
            self.holes.append(Hole(to, answer.causes))
            return None
        return answer

    def _note_secrets(self, path: AttributePath, to: AttributePath, *, is_copy: bool) -> None:
        for secret in self._entity.sensitive:
            if path[: len(secret)] == secret:
                self.sensitive.append(to)
            elif is_copy and secret[: len(path)] == path:
                self.sensitive.append((*to, *secret[len(path) :]))

    def _items(self, path: AttributePath) -> list[AttributePath]:
        """The path of each block that is written there."""
        written = value_at(self._entity.values, path)
        if isinstance(written, list):
            return [(*path, index) for index in range(len(written))]
        return [path] if isinstance(written, dict) else []

    def _blocks(self, how: Counterpart, base: BlockFacts, path: AttributePath, to: AttributePath) -> Json:
        items = self._items(path)
        if not items and (hole := self._unknown_at(path)):
            self.holes.append(hole._replace(path=to))
        blocks: list[Json] = []
        for index, item in enumerate(items):
            if value_at(self._entity.values, item) is None and (hole := self._hole_at.get(item)):
                self.holes.append(hole._replace(path=(*to, index)))
                blocks.append(None)
            else:
                blocks.append(self._body(how.members, base, item, (*to, index)))
        return blocks or None

    def _value(self, how: Counterpart, path: AttributePath, to: AttributePath) -> Json:
        value = value_at(self._entity.values, path)
        holes = self._holes_within(path)
        if how.values:  # its known text would be in the sister's terms
            holes = [hole._replace(pieces=()) for hole in holes]
        self.holes += [hole._replace(path=(*to, *hole.path[len(path) :])) for hole in holes]
        if value is None and not holes and (len(how.source) == 1 or self._items(path[:-1])):
            value = how.own.default
        try:
            value = _converted(value, how.own.type, keeps_repeats=True)
            value = value if value is None else how.values.get(as_text(value), value)
            return _converted(value, how.base.type, keeps_repeats=bool(holes))
        except TemplateError:
            self.holes.append(Hole(to, self._cause(path, "which has the wrong type"), is_set=True))
            return None

    def _document(self, how: Counterpart, path: AttributePath, to: AttributePath) -> Json:
        items = self._items(path)
        if unknown := [hole for item in (path, *items) if (hole := self._unknown_at(item))]:
            self.holes.append(Hole(to, frozenset[Cause]().union(*(hole.causes for hole in unknown)), True))
            return None
        statements = [list(self._statement(how.keys, item)) for item in items]
        pieces = _merged(['{"Statement":[', *_joined(statements), "]}"])
        causes = frozenset[Cause]().union(*(one.causes for one in pieces if isinstance(one, Blank)))
        if len(pieces) > 1:
            self.holes.append(Hole(to, causes, is_set=True, pieces=pieces))
        return pieces[0] if items and len(pieces) == 1 else None

    def _statement(self, keys: Mapping[str, str], block: AttributePath) -> Iterator[str | Blank]:
        members = []
        for key, name in keys.items():
            path, value = (*block, name), value_at(self._entity.values, (*block, name))
            if path in self._hole_at or value not in (None, "", []):
                members.append([f'"{key}":', *self._encoded(path)])
        yield from ("{", *_joined(members), "}")

    def _encoded(self, path: AttributePath) -> list[str | Blank]:
        value, hole = value_at(self._entity.values, path), self._hole_at.get(path)
        if hole and hole.pieces and isinstance(path[-1], int):
            return ['"', *map(_quoted, hole.pieces), '"']
        if hole and isinstance(path[-1], int) and hole.is_there:
            return ['"', Blank("quoted", hole.causes), '"']
        if hole:
            return [Blank("json", hole.causes)]
        if isinstance(value, list):
            return ["[", *_joined([self._encoded((*path, index)) for index in range(len(value))]), "]"]
        is_json_text = isinstance(path[-1], str) and isinstance(value, str) and value.lstrip().startswith("{")
        return [value if is_json_text else json.dumps(value)]  # a condition is JSON text itself


def _quoted(piece: str | Blank) -> str | Blank:
    if isinstance(piece, str):
        return json.dumps(piece)[1:-1]
    return piece if piece.kind == "assigned" else Blank("quoted", piece.causes)


def _joined(items: list[list[str | Blank]]) -> list[str | Blank]:
    return [piece for item in items for piece in (",", *item)][1:]


def _merged(parts: list[str | Blank]) -> Pieces:
    pieces: list[str | Blank] = []
    for is_text, group in groupby(parts, lambda part: isinstance(part, str)):
        run = list(group)
        pieces += ["".join(map(str, run))] if is_text else run
    return tuple(pieces)


def _converted(value: Json, declared: Type, *, keeps_repeats: bool) -> Json:
    """As Terraform converts an argument, except that a set stays in its written order."""
    if value is None or declared is ANY:
        return value
    if isinstance(declared, ListType | SetType):
        items = [value] if isinstance(value, dict) and isinstance(declared.element, ObjectType) else value
        if not isinstance(items, list):
            raise TemplateError("A list is required")
        items = [_converted(item, declared.element, keeps_repeats=keeps_repeats) for item in items]
        has_no_repeats = isinstance(declared, SetType) and isinstance(declared.element, Primitive)
        return list(dict.fromkeys(items)) if has_no_repeats and not keeps_repeats else items
    if isinstance(declared, MapType) and isinstance(value, dict):
        return {
            key: _converted(item, declared.element, keeps_repeats=keeps_repeats)
            for key, item in value.items()
        }
    if isinstance(declared, ObjectType) and isinstance(value, dict):
        return value
    if isinstance(value, dict | list) or not isinstance(declared, Primitive):
        raise TemplateError("It has another type")
    converted = convert(
        parse_number(repr(value)) if isinstance(value, float) else cast(Value, value), declared
    )
    return float(converted) if isinstance(converted, Fraction) else converted
