"""Does to a block's arguments what a plan does: converts them, and fills in declared defaults."""

from collections.abc import Mapping
from typing import Self

from policy_gate.diagnostics import TemplateError
from policy_gate.limits import check_deadline
from policy_gate.model.stack import AttributePath
from policy_gate.terraform.provider.model import AttributeFacts, BlockFacts
from policy_gate.values.convert import convert
from policy_gate.values.deep import unmark_deep
from policy_gate.values.marks import SENSITIVE
from policy_gate.values.types import ANY, BOOL, NUMBER, STRING, ListType, ObjectType, SetType, Type
from policy_gate.values.value import Unknown, Value, is_null, unmark, with_marks

_PLAIN_TYPES: Mapping[type, Type] = {str: STRING, bool: BOOL, int: NUMBER}
_SENSITIVE = frozenset({SENSITIVE})


class ArgumentError(TemplateError):
    """An argument does not fit its type. The caller knows where `path` is written."""

    path: AttributePath = ()

    @classmethod
    def about(cls, path: AttributePath, reason: str) -> Self:
        name = ".".join(step for step in path if isinstance(step, str))
        error = cls(f'Inappropriate value for "{name}": {reason[:1].lower()}{reason[1:]}')
        error.path = path
        return error


def conform(values: dict[str, Value], facts: BlockFacts | None) -> dict[str, Value]:
    """The arguments as the provider would get them. Those that the facts do not know are kept."""
    return values if facts is None else _conform_body(values, facts, ())


def written_path(values: dict[str, Value], facts: BlockFacts | None, path: AttributePath) -> AttributePath:
    """Where a path into conformed values lies in the values as written.

    Converting to a set reorders items, and a block written as one object gains an index.
    """
    if facts is None or len(path) < 2 or not isinstance(name := path[0], str):
        return path
    index, written = path[1], unmark(values.get(name))[0]
    if name in facts.blocks and isinstance(index, int):
        if isinstance(written, dict):
            return (name, *written_path(written, facts.blocks[name], path[2:]))
        if isinstance(written, tuple) and index < len(written):
            body = unmark(written[index])[0]
            if isinstance(body, dict):
                return (name, index, *written_path(body, facts.blocks[name], path[2:]))
    declared = facts.attributes[name].type if name in facts.attributes else ANY
    if isinstance(declared, SetType) and isinstance(index, int):
        position = _written_position(written, declared, index)
        return (name,) if position is None else (name, position, *path[2:])
    return path


def _written_position(written: Value, declared: SetType, index: int) -> int | None:
    plain = unmark_deep(written)[0]
    try:
        items = convert(plain, declared)
        if isinstance(plain, tuple) and isinstance(items, tuple):
            return [convert(item, declared.element) for item in plain].index(items[index])
    except (TemplateError, LookupError, ValueError):
        pass
    return None


def _conform_body(values: dict[str, Value], facts: BlockFacts, path: AttributePath) -> dict[str, Value]:
    conformed = dict(facts.defaults)
    for name, value in values.items():
        if is_null(value):
            continue
        if (attribute := facts.attributes.get(name)) is not None:
            conformed[name] = _conform_attribute(value, attribute, (*path, name))
        elif name not in facts.blocks or facts.blocks[name].labelled:
            conformed[name] = value
        elif unmark(value)[0] != ():
            conformed[name] = _conform_blocks(value, facts.blocks[name], (*path, name))
    return conformed


def _conform_attribute(value: Value, facts: AttributeFacts, path: AttributePath) -> Value:
    declared = facts.type
    if declared is not ANY and _PLAIN_TYPES.get(type(value)) is not declared:
        takes_blocks = isinstance(declared, ListType | SetType) and isinstance(declared.element, ObjectType)
        try:
            value = convert((value,) if takes_blocks and type(value) is dict else value, declared)
        except TemplateError as error:
            raise ArgumentError.about(path, error.message) from None
    return with_marks(value, _SENSITIVE) if facts.secret else value


def _conform_blocks(value: Value, facts: BlockFacts, path: AttributePath) -> Value:
    """Blocks stay in their written order, even those that the provider keeps as a set."""
    blocks, marks = unmark(value)
    if type(blocks) is Unknown:
        return value
    if not isinstance(blocks, tuple):
        return (_conform_block(value, facts, path),)
    check_deadline()
    conformed = (_conform_block(block, facts, (*path, index)) for index, block in enumerate(blocks))
    return with_marks(tuple(conformed), marks)


def _conform_block(value: Value, facts: BlockFacts, path: AttributePath) -> Value:
    body, marks = unmark(value)
    if type(body) is Unknown:
        return value
    if not isinstance(body, dict):
        raise ArgumentError.about(path, "a block is required")
    return with_marks(_conform_body(body, facts, path), marks)
