"""Reads facts.txt, whose header describes the format. A line is parsed when its type is first used."""

import json
import re
from functools import cache
from pathlib import Path

from policy_gate.terraform.provider.model import AttributeFacts, BlockFacts
from policy_gate.values.types import STRING, ListType, MapType, ObjectType, Primitive, SetType, Type

TABLE_PATH = Path(__file__).with_name("facts.txt")
SECTIONS = {"provider": "providers", "resource": "resources", "data": "data_sources"}
COLLECTIONS: dict[str, type[ListType | SetType | MapType]] = {
    "list": ListType,
    "set": SetType,
    "map": MapType,
}

_TOKEN = r'="(?:[^"\\]|\\.)*"|=[-\w]+|\w+|\S'


class FactsTable:
    def __init__(self, text: str) -> None:
        self.lines: dict[tuple[str, str], str] = {}
        self.aliases: dict[tuple[str, str], str] = {}
        self.lookalikes: set[tuple[str, str]] = set()
        for line in text.splitlines():
            if not line or line.startswith("#"):
                continue
            keyword, name, rest = line.split(" ", 2)
            if rest.startswith("-> "):
                self.aliases[SECTIONS[keyword], name] = rest.removeprefix("-> ")
            elif rest == "exists":
                self.lookalikes.add((SECTIONS[keyword], name))
            else:
                self.lines[SECTIONS[keyword], name] = rest

    def block(self, section: str, name: str) -> BlockFacts | None:
        line = self.lines.get((section, name))
        return None if line is None else read_members(line, section)


def read_members(text: str, section: str) -> BlockFacts:
    return _LineReader(text).block(is_resource=section == "resources")


@cache
def builtin_table() -> FactsTable:
    return FactsTable(TABLE_PATH.read_text("utf-8"))


class _LineReader:
    def __init__(self, line: str) -> None:
        self._tokens: list[str] = ["}", *reversed(re.findall(_TOKEN, line))]

    def block(self, *, is_resource: bool = False) -> BlockFacts:
        attributes, blocks = {}, {}
        while not self._take("}"):
            name = self._tokens.pop()
            if self._take("{"):
                blocks[name] = self.block()
            else:
                attributes[name] = self._attribute()
        return BlockFacts(attributes, blocks, is_resource)

    def _attribute(self) -> AttributeFacts:
        declared = self._annotation()
        required, overridable, read_only, secret = (self._take(flag) for flag in "!~<*")
        default = json.loads(self._tokens.pop()[1:]) if self._tokens[-1].startswith("=") else None
        optional = not (required or read_only)
        return AttributeFacts(declared, default, required, optional, overridable or read_only, secret)

    def _annotation(self) -> Type:
        return self._type() if self._take(":") else STRING

    def _type(self) -> Type:
        name = self._tokens.pop()
        if not self._take("("):
            return Primitive(name)
        if name in COLLECTIONS:
            element = self._type()
            self._take(")")
            return COLLECTIONS[name](element)
        attributes = {}
        while not self._take(")"):
            attribute = self._tokens.pop()
            attributes[attribute] = self._annotation()
        return ObjectType(attributes, frozenset(attributes))

    def _take(self, token: str) -> bool:
        found = self._tokens[-1] == token
        if found:
            self._tokens.pop()
        return found
