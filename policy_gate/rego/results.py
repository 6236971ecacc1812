"""What a rule returned, checked and turned into hits."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from policy_gate.model.changes import ID_MARK
from policy_gate.model.policy import SEVERITIES, Hit, Rule, Severity
from policy_gate.model.stack import AttributePath, Json, Stack
from policy_gate.rego.program.model import Entry
from policy_gate.rego.reads.shape import LINKED_SECTIONS

SHAPE_HINT = 'Write `deny contains {"resource": r.address, "message": "..."} if { ... }`.'

_STEP = r'(?:[\w-]+(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?)'
_ADDRESS_LIKE = [re.compile(rf"(?<![\w-]){_STEP}(?:\.{_STEP})+", flags) for flags in (re.UNICODE, re.ASCII)]
_TYPE_NAMES = {bool: "a boolean", dict: "an object", list: "an array", str: "a string", type(None): "null"}


class MalformedError(Exception):
    """Its text completes "The rule ..."."""


class Results(NamedTuple):
    hits: list[Hit]
    problem: str | None = None  # the first malformed result
    is_undefined: bool = False  # only a hook must be defined
    is_excepted: bool = False


class ResultReader:
    def __init__(self, stack: Stack) -> None:
        self._entities, self._plan = stack.entities, stack.plan
        self._in_backend = {path: each.place for path, each in stack.backend_secrets.items()}
        self._changed = {change.address for change in stack.changes or ()}  # some are not in the template

    def read(self, rule: Rule, entry: Entry, values: list[list[Json]]) -> Results:
        """A malformed result does not cost the rule its other findings."""
        if entry.kind == "hook" and not values[0]:
            return Results([], is_undefined=True)
        hits, problems = [], []
        try:
            if entry.exception and _is_excepted(values[-1], entry.suffix):
                return Results([], is_excepted=True)
            for part, defined in zip(entry.parts, values, strict=False):
                for value in defined:
                    for item in (_hook_items if entry.kind == "hook" else _items)(value):
                        try:
                            hits.append(self._hit(rule, item, part.severity))
                        except MalformedError as error:
                            problems.append(str(error))
        except MalformedError as error:
            problems.append(str(error))
        return Results(_joined(hits), next(iter(problems), None))

    def with_address(self, hit: Hit) -> Hit:
        """The hit, tied to a resource if it has none and its message names exactly one."""
        if hit.address is not None or hit.status != "fail":
            return hit
        marked = {address for address in self._changed if ID_MARK in address and address in hit.message}
        named = marked or set(self._addresses_in(hit.message))
        return replace(hit, address=named.pop()) if len(named) == 1 else hit

    def sure_address(self, hit: Hit) -> str | None:
        """None if it names no resource, or only by a `TYPE.NAME` that a module uses too."""
        address = self.with_address(hit).address
        return None if address in self._in_modules else address

    @cached_property
    def _in_modules(self) -> set[str]:
        return {f"{each.type}.{each.name}" for each in self._entities.values() if each.module}

    def _addresses_in(self, message: str) -> Iterator[str]:
        for pattern in _ADDRESS_LIKE:
            for word in pattern.findall(message):
                steps = re.findall(_STEP, word)[:80]
                prefixes = (".".join(steps[:length]) for length in range(len(steps), 1, -1))
                address = next(filter(None, map(self._address, prefixes)), None)
                if address and (
                    address in self._changed or self._entities[address].section in LINKED_SECTIONS
                ):
                    yield address

    def _hit(self, rule: Rule, item: Json, severity: Severity | None) -> Hit:
        if isinstance(item, str):
            return Hit(rule.id, "fail", item, severity=severity)
        if not isinstance(item, dict):
            raise MalformedError(f"returned {_type_name(item)} where a finding belongs")
        if isinstance(item.get("msg"), str):
            return self._conftest_hit(rule, item, severity)
        if not isinstance(item.get("message"), str):
            raise MalformedError('returned a finding without a "message" string')
        related = item.get("related", [])
        if not isinstance(related, list):
            raise MalformedError('returned a finding whose "related" is not a list of addresses')
        if (severity := item.get("severity", severity)) not in (None, *SEVERITIES):
            raise MalformedError(f'returned a finding whose "severity" is not one of {", ".join(SEVERITIES)}')
        key, path = item.get("key"), _path(item.get("path", []))
        return Hit(
            rule.id,
            "fail",
            item["message"],
            self._required_address(item["resource"], "resource") if "resource" in item else None,
            path,
            key if key is None or isinstance(key, str) else json.dumps(key, sort_keys=True),
            tuple(self._required_address(other, "related") for other in related),
            severity=severity,
            span=self._in_backend.get((str(item["resource"]), *path) if "resource" in item else path),
            extent=(item["extent"],) if "extent" in item else None,
        )

    def _conftest_hit(self, rule: Rule, item: dict[str, Json], severity: Severity | None) -> Hit:
        """Beside `msg`, any keys may hold anything."""
        details = [value for nested in item.values() if isinstance(nested, dict) for value in nested.values()]
        texts = (value for value in (*item.values(), *details) if isinstance(value, str))
        named = set(filter(None, map(self._address, texts)))
        return Hit(rule.id, "fail", item["msg"], named.pop() if len(named) == 1 else None, severity=severity)

    def _required_address(self, value: Json, field: str) -> str:
        if not isinstance(value, str):
            raise MalformedError(
                f'returned a finding whose "{field}" holds {_type_name(value)}, not an address'
            )
        if address := self._address(value):
            return address
        if value in self._planned:
            return value
        raise MalformedError(f'returned a finding whose "{field}" is not an address in the stack: {value}')

    def _address(self, text: str) -> str | None:
        return text if text in self._entities or text in self._changed else self._other_spellings.get(text)

    @cached_property
    def _planned(self) -> set[str]:
        """A plan also has the resources that it deletes."""
        return {record.get("address") for record in (self._plan or {}).get("resource_changes") or ()}

    @cached_property
    def _other_spellings(self) -> dict[str, str]:
        """Addresses under the old or the current name of a renamed type."""
        spellings = {}
        for address, entity in self._entities.items():
            if entity.written_type not in ("", entity.type):
                module, local = address[: len(entity.module)], address[len(entity.module) :]
                for old, new in ((entity.type, entity.written_type), (entity.written_type, entity.type)):
                    spellings[module + local.replace(f"{old}.", f"{new}.", 1)] = address
        return spellings


def _joined(hits: list[Hit]) -> list[Hit]:
    """Findings that differ only in their extent are one, so that stating an extent adds no finding."""
    extents: dict[Hit, list[Json]] = {}
    for hit in hits:
        if hit.extent:
            extents.setdefault(hit, []).extend(hit.extent)
    return [
        replace(hit, extent=tuple(extents.pop(hit))) if hit.extent else hit
        for hit in hits
        if not hit.extent or hit in extents
    ]


def _items(value: Json) -> list[Json]:
    if isinstance(value, list):
        return value
    if isinstance(value, dict) and all(flag is True for flag in value.values()):
        return [_key_as_item(key) for key in value]  # `deny[message] if` makes an object in Rego v1
    if isinstance(value, str) or (isinstance(value, dict) and value.keys() & {"msg", "message"}):
        return [value]
    if value is False:
        return []
    raise MalformedError(f"is {_type_name(value)}, not a set of findings")


def _key_as_item(key: str) -> Json:
    """OPA writes a key that is an object as JSON text."""
    try:
        return json.loads(key) if key.startswith('{"') else key
    except ValueError:
        return key


def _hook_items(value: Json) -> list[Json]:
    if not isinstance(value, dict) or not isinstance(value.get("is_passed"), bool):
        raise MalformedError('is not an object whose "is_passed" is true or false')
    message = value.get("err_msg", "")
    if not isinstance(message, str):
        raise MalformedError('has an "err_msg" that is not a string')
    return [] if value["is_passed"] else [message or "The hook's check failed"]


def _is_excepted(defined: list[Json], suffix: str) -> bool:
    lists = defined[0] if defined else []
    return isinstance(lists, list) and any(isinstance(names, list) and suffix in names for names in lists)


def _path(value: Json) -> AttributePath:
    if isinstance(value, str):
        return tuple(int(step) if step.isdecimal() else step for step in value.split(".") if step)
    if isinstance(value, list) and all(type(step) in (str, int) for step in value):
        return tuple(value)
    raise MalformedError('returned a finding whose "path" is not a list of names and indices')


def _type_name(value: Json) -> str:
    return _TYPE_NAMES.get(type(value), "a number")
