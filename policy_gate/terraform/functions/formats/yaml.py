"""yamlencode() and yamldecode(). Terraform uses a port of libyaml, so only the layer above it is ours."""

import io
import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, takewhile

import yaml

from policy_gate.diagnostics import TemplateError
from policy_gate.limits import active_limits, check_deadline
from policy_gate.terraform.functions.formats.scalars import resolve_scalar
from policy_gate.values.convert import convert
from policy_gate.values.deep import causes_in, survey
from policy_gate.values.function import (
    TEXT,
    NoExactAnswerError,
    Parameter,
    check_length,
    check_size,
    function,
)
from policy_gate.values.numbers import format_number
from policy_gate.values.types import STRING
from policy_gate.values.value import Unknown, Value

_TAG = "tag:yaml.org,2002:"


def _require_libyaml() -> None:
    if not yaml.__with_libyaml__:  # PyYAML's own parser and emitter differ in details
        raise NoExactAnswerError


class _BoundedText(io.StringIO):
    def write(self, text: str) -> int:
        check_length(self.tell() + len(text))
        check_deadline()
        return super().write(text)


def _events(value: Value) -> Iterator[yaml.Event]:
    if isinstance(value, dict):
        yield yaml.MappingStartEvent(None, None, True, flow_style=False)
        for name in sorted(value):
            yield from _events(name)
            yield from _events(value[name])
        yield yaml.MappingEndEvent()
    elif isinstance(value, tuple):
        yield yaml.SequenceStartEvent(None, None, True, flow_style=False)
        for item in value:
            yield from _events(item)
        yield yaml.SequenceEndEvent()
    elif isinstance(value, str):
        yield yaml.ScalarEvent(None, None, (True, True), value, style="|" if "\n" in value else '"')
    else:
        yield yaml.ScalarEvent(None, None, (True, True), _plain(value))


def _plain(value: Value) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return format_number(value) if isinstance(value, int | Fraction) else "null"


@function(Parameter(null=True, known="nothing"), returns=STRING, not_null=False)
def yamlencode(value: Value) -> Value:
    if causes := causes_in(value):
        return Unknown(causes, STRING)
    _require_libyaml()
    output = _BoundedText()
    opening = (yaml.StreamStartEvent(), yaml.DocumentStartEvent())
    closing = (yaml.DocumentEndEvent(), yaml.StreamEndEvent())
    yaml.emit(chain(opening, _events(value), closing), output, yaml.CSafeDumper, allow_unicode=True)
    # Terraform's older libyaml marks the end of the document after a bare scalar, and only then.
    text = re.sub(r"(?m)^\.\.\.\n\Z", "", output.getvalue())
    return text if isinstance(value, str | tuple | dict) else f"{text}...\n"


class _Reader:
    """Builds a value from the parser's events."""

    def __init__(self, text: str) -> None:
        self._events: Iterator[yaml.Event] = yaml.parse(text, yaml.CSafeLoader)
        self._anchors: dict[str, Value] = {}
        self._open_anchors: list[str | None] = []
        self._items = 0

    def document(self) -> Value:
        next(self._events)
        if not isinstance(next(self._events), yaml.DocumentStartEvent):
            raise TemplateError("The text holds no YAML document")
        value = self._value(next(self._events))
        next(self._events)
        if not isinstance(next(self._events), yaml.StreamEndEvent):
            raise TemplateError("The text holds more than one YAML document")
        return value

    def _count(self, items: int) -> None:
        self._items += items
        check_size(self._items)
        check_deadline()

    def _value(self, event: yaml.Event) -> Value:
        assert isinstance(event, yaml.NodeEvent)
        self._count(1)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors or event.anchor in self._open_anchors:
                raise _invalid(event, "an alias names no finished anchor")
            return self._anchors[event.anchor]
        self._open_anchors.append(event.anchor)
        active_limits().check("nesting", len(self._open_anchors) - 1, "The nesting of the YAML text")
        value = _scalar(event) if isinstance(event, yaml.ScalarEvent) else self._collection(event)
        if anchor := self._open_anchors.pop():
            self._anchors[anchor] = value
        return value

    def _collection(self, start: yaml.NodeEvent) -> Value:
        assert isinstance(start, yaml.CollectionStartEvent)
        is_sequence = isinstance(start, yaml.SequenceStartEvent)
        if start.tag not in (None, _TAG + ("seq" if is_sequence else "map")):
            raise _invalid(start, "a tag is not supported")
        events = takewhile(lambda event: not isinstance(event, yaml.CollectionEndEvent), self._events)
        if is_sequence:
            return tuple(map(self._value, events))
        attributes: dict[str, Value] = {}
        for key in events:
            if not isinstance(key, yaml.ScalarEvent):
                raise _invalid(key, "a key is not a string")
            value = self._value(next(self._events))
            if key.value == "<<" and key.tag in (None, f"{_TAG}merge"):
                attributes.update(self._merged(key, value))
            elif isinstance(name := convert(_scalar(key), STRING), str):
                attributes[name] = value
            else:
                raise _invalid(key, "a key is null")
        return attributes

    def _merged(self, key: yaml.Event, value: Value) -> dict[str, Value]:
        if not isinstance(value, dict):
            raise _invalid(key, 'the value of "<<" is not a mapping')
        self._count(len(value))
        return value


def _scalar(event: yaml.ScalarEvent) -> Value:
    tag = "" if event.tag is None else event.tag.removeprefix(_TAG) if event.tag.startswith(_TAG) else "!"
    try:
        return resolve_scalar(event.value, tag, event.style or "")
    except TemplateError as error:
        raise _invalid(event, error.message) from None


def _invalid(event: yaml.Event, problem: str) -> TemplateError:
    line = event.start_mark.line + 1 if event.start_mark else 1
    return TemplateError(f"On line {line} of the YAML text, {problem}")


@function(TEXT, not_null=False)
def yamldecode(text: str) -> Value:
    _require_libyaml()
    try:
        value = _Reader(text).document()
    except yaml.YAMLError as error:
        if "nesting depth" in str(getattr(error, "problem", "")):  # libyaml has a bound too
            raise active_limits().exceeded("nesting", "The nesting of the YAML text") from None
        # The library's own message quotes the text, which may be sensitive.
        mark = getattr(error, "problem_mark", None)
        place = f" (line {mark.line + 1}, column {mark.column + 1})" if mark else ""
        raise TemplateError(f"The text is not valid YAML{place}") from None
    survey(value)  # aliases share their values, so only this shows how large the whole is
    return value
