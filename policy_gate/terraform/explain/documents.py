"""The line of a data file that holds a part of its decoded value."""

import csv
import io
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

from policy_gate.errors import GateError
from policy_gate.hcl.json import parse_json
from policy_gate.hcl.syntax import Expression, Literal, ObjectOf, TupleOf
from policy_gate.source import SourceFile
from policy_gate.terraform.explain.routes import Route

DECODERS = frozenset({"jsondecode", "yamldecode", "csvdecode"})

# A value's line, and its items by key or by position, as text.
_Outline: TypeAlias = tuple[int, dict[str, "_Outline"]]


def line_of(decoder: str, text: str, route: Route) -> int:
    """The line of the innermost part on the route that can be found."""
    line, items = _outline(decoder, text)
    for turn in route:
        if str(turn) not in items:
            break
        line, items = items[str(turn)]
    return line


@lru_cache(maxsize=8)
def _outline(decoder: str, text: str) -> _Outline:
    try:
        if decoder == "jsondecode":
            return _json_outline(parse_json(SourceFile("", text)))
        return _yaml_outline(text) if decoder == "yamldecode" else _csv_outline(text)
    except (GateError, RecursionError, csv.Error):
        return 1, {}


def _json_outline(node: Expression) -> _Outline:
    items: dict[str, Expression] = {}
    if type(node) is ObjectOf:
        items = {str(key.value): item for key, item in node.items if type(key) is Literal}
    elif type(node) is TupleOf:
        items = {str(position): item for position, item in enumerate(node.items)}
    return node.span.line, {key: _json_outline(item) for key, item in items.items()}


def _csv_outline(text: str) -> _Outline:
    reader = csv.reader(io.StringIO(text, newline=""))
    lines = [reader.line_num for row in reader if row][1:]
    return 1, {str(position): (line, {}) for position, line in enumerate(lines)}


def _yaml_outline(text: str) -> _Outline:
    """Of a text that `yamldecode` has accepted. An alias leads to its anchor."""
    import yaml

    events: Iterator[yaml.Event] = yaml.parse(text, yaml.CSafeLoader)
    anchors: dict[str | None, _Outline] = {}

    def read(event: yaml.NodeEvent) -> _Outline:
        if isinstance(event, yaml.AliasEvent):
            return anchors[event.anchor]
        items: dict[str, _Outline] = {}
        while isinstance(event, yaml.CollectionStartEvent) and isinstance(
            item := next(events), yaml.NodeEvent
        ):
            if isinstance(event, yaml.SequenceStartEvent):
                items[str(len(items))] = read(item)
            elif isinstance(item, yaml.ScalarEvent):
                value = read(next_node())
                items.update(value[1] if item.value == "<<" else {item.value: value})
        anchors[event.anchor] = (event.start_mark.line + 1 if event.start_mark else 1, items)
        return anchors[event.anchor]

    def next_node() -> yaml.NodeEvent:
        return next(event for event in events if isinstance(event, yaml.NodeEvent))

    return read(next_node())
