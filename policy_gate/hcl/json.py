"""HCL's JSON syntax. What a JSON value means depends on its place, so the caller says how to read it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from policy_gate.diagnostics import ParseError
from policy_gate.errors import LimitError
from policy_gate.hcl.native import parse_expression, parse_template
from policy_gate.hcl.syntax import Attribute, Block, Body, Expression, Literal, ObjectOf, TupleOf
from policy_gate.hcl.tokens import placed, too_deep
from policy_gate.hcl.walk import walk
from policy_gate.source import SourceFile

_Property: TypeAlias = tuple[str, Expression, Expression]  # its name, its key and its value
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")


@dataclass(frozen=True, slots=True)
class Shape:
    """How to read a kind of block. A property that it does not name is an argument, read as an expression."""

    labels: int = 0
    blocks: Mapping[str, "Shape"] = field(default_factory=dict)
    static: Collection[str] = ()  # arguments for `as_static_expression`
    literal: Collection[str] = ()  # arguments for `as_literal`
    for_labels: Callable[[list[str]], "Shape"] | None = None  # the body's shape, where the labels decide it
    is_open: bool = False  # it may have further blocks, which show as such only by a repeated name


def parse_json(file: SourceFile) -> Expression:
    """The raw tree: `ObjectOf`, `TupleOf` and `Literal`, with duplicate keys kept."""
    from policy_gate.hcl.json_reader import JsonReader

    return JsonReader(file).read()


def as_literal(raw: Expression) -> Expression:
    """Strings stay as they are, as in a variable file or a variable's default."""
    return _convert(raw, lambda string: string)


def as_expression(raw: Expression) -> Expression:
    """Strings, keys included, are templates."""
    return _convert(raw, _template)


def as_static_expression(raw: Expression) -> Expression:
    """Strings, keys included, hold native syntax: a type, or a reference such as `depends_on` lists."""
    return _convert(raw, lambda string: _parse_within(string, parse_expression))


def as_body(raw: Expression, shape: Shape) -> Body:
    if isinstance(raw, Literal):
        raise ParseError("The file must be a JSON object or an array of objects", raw.span)
    try:
        return _body(raw, shape)
    except RecursionError:  # only if the nesting limit was raised far
        raise too_deep(raw.file, raw.start) from None


def _body(raw: Expression, shape: Shape) -> Body:
    body = Body(raw.file, raw.start, raw.end, {}, [])
    repeated = _repeated_blocks(raw) if shape.is_open else ()
    for name, key, value in _properties(raw, "A body"):
        if name == "//":
            continue
        if name in shape.blocks or name in repeated:
            outer = shape.blocks.get(name, Shape(is_open=True))
            for labels, last_key, content in _labelled(name, key, value, outer.labels):
                inner = outer.for_labels(labels) if outer.for_labels else outer
                for start, header_end, item in _instances(name, last_key, content):
                    nested = _body(item, inner)
                    body.blocks.append(Block(raw.file, start, item.end, name, labels, nested, header_end))
        elif name in body.attributes:
            message = f'The argument "{name}" is already set on line {body.attributes[name].span.line}'
            raise ParseError(message, key.span, "Remove one of the two.")
        else:
            read = as_static_expression if name in shape.static else as_expression
            expression = as_literal(value) if name in shape.literal else read(value)
            body.attributes[name] = Attribute(raw.file, key.start, value.end, name, expression)
    return body


def _repeated_blocks(raw: Expression) -> set[str]:
    """The names that hold objects more than once, which no argument may."""
    counts = Counter(
        name
        for name, _, value in _properties(raw, "A body")
        if all(
            isinstance(each, ObjectOf) for each in (value.items if isinstance(value, TupleOf) else [value])
        )
    )
    return {name for name, count in counts.items() if count > 1}


def _properties(raw: Expression, what: str) -> Iterator[_Property]:
    """Those of an object, or of each object in an array."""
    if _is_null(raw):
        return
    for part in raw.items if isinstance(raw, TupleOf) else [raw]:
        if not isinstance(part, ObjectOf):
            raise ParseError(f"{what} must be a JSON object or an array of objects", part.span)
        for key, value in part.items:
            assert isinstance(key, Literal)
            yield str(key.value), key, value


def _labelled(
    name: str, key: Expression, value: Expression, count: int
) -> list[tuple[list[str], Expression, Expression]]:
    """Go down one level for each label. Gives the labels, the last key, and what is under it."""
    found: list[tuple[list[str], Expression, Expression]] = [([], key, value)]
    for _ in range(count):
        above, found = found, []
        for labels, _key, content in above:
            properties = list(_properties(content, f'What holds the labels of "{name}" blocks'))
            if not properties:
                raise ParseError(f'A "{name}" block needs a property here, named for its label', content.span)
            found += [([*labels, label], key, value) for label, key, value in properties]
    return found


def _instances(name: str, key: Expression, content: Expression) -> list[tuple[int, int, Expression]]:
    """Each block's header, which is its last key or else its own brace, and its raw body."""
    if isinstance(content, ObjectOf):
        return [(key.start, key.end, content)]
    if isinstance(content, TupleOf):
        return [(item.start, item.start + 1, item) for item in content.items]
    if _is_null(content):
        return []
    raise ParseError(f'A "{name}" block must be a JSON object or an array of objects', content.span)


def _is_null(raw: Expression) -> bool:
    return isinstance(raw, Literal) and raw.value is None


def _convert(raw: Expression, read_string: Callable[[Literal], Expression]) -> Expression:
    """A copy in which each string is read. Collections are filled in from the top, with no recursion."""
    pending: list[TupleOf | ObjectOf] = []

    def copy(node: Expression) -> Expression:
        if isinstance(node, Literal):
            return read_string(node) if type(node.value) is str else node
        assert isinstance(node, TupleOf | ObjectOf)
        pending.append(type(node)(node.file, node.start, node.end, node.items))  # type: ignore[arg-type]
        return pending[-1]

    result = copy(raw)
    while pending:
        collection = pending.pop()
        if isinstance(collection, TupleOf):
            collection.items = [copy(item) for item in collection.items]
        else:
            collection.items = [(copy(key), copy(value)) for key, value in collection.items]
            _refuse_duplicate_keys(collection)
    return result


def _refuse_duplicate_keys(collection: ObjectOf) -> None:
    """Unlike the native syntax, where the last one wins."""
    seen: dict[object, Expression] = {}
    for key, _ in collection.items:
        if isinstance(key, Literal) and (first := seen.setdefault(key.value, key)) is not key:
            raise ParseError(f"This object already has the same key on line {first.span.line}", key.span)


def _template(string: Literal) -> Expression:
    text = str(string.value)
    is_plain = "${" not in text and "%{" not in text and not text.startswith("\ufeff")
    return string if is_plain else _parse_within(string, parse_template)


def _parse_within(string: Literal, parse: Callable[[SourceFile], Expression]) -> Expression:
    """Parse a string's value, and give the nodes their places in the JSON file."""
    file = string.file
    try:
        expression = parse(SourceFile(file.path, str(string.value)))
    except ParseError as error:
        raise ParseError(error.message, string.span, error.hint) from None
    except LimitError as error:
        raise placed(error, file, string.start) from None
    offsets = _offsets(string)
    last = len(offsets) - 1  # normalising to NFC can change the length
    for node in walk(expression):
        node.file, node.start, node.end = file, offsets[min(node.start, last)], offsets[min(node.end, last)]
    expression.start, expression.end = string.start, string.end
    return expression


def _offsets(string: Literal) -> list[int] | range:
    """Where each character of a string's value, and its end, lie in the file."""
    position, end = string.start + 1, string.end
    offsets: list[int] = []
    for escape in _ESCAPE.finditer(string.file.text, position, end):
        offsets += range(position, escape.start() + 1)
        position = escape.end()
    return [*offsets, *range(position, end)] if offsets else range(position, end)
