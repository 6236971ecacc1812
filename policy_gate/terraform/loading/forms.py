"""The forms that Terraform's own blocks and meta-arguments must have."""

from collections.abc import Collection, Mapping, Sequence
from typing import NoReturn

from policy_gate.diagnostics import TemplateError, located
from policy_gate.errors import did_you_mean
from policy_gate.hcl.evaluate import evaluate
from policy_gate.hcl.json import as_static_expression
from policy_gate.hcl.scope import Scope
from policy_gate.hcl.syntax import (
    Attribute,
    Block,
    Body,
    Expression,
    GetAttribute,
    Index,
    Literal,
    Name,
    TupleOf,
)
from policy_gate.hcl.walk import walk
from policy_gate.source import Span
from policy_gate.terraform.loading.declarations import (
    Condition,
    Content,
    Nested,
    ProviderChoice,
    ProviderName,
)
from policy_gate.terraform.problems import Problems
from policy_gate.values.convert import convert
from policy_gate.values.types import BOOL, STRING, Type
from policy_gate.values.value import Value

NO_BLOCKS: Mapping[str, int] = {}


class _NoContext:
    def lookup(self, name: str) -> NoReturn:
        raise TemplateError(
            "Only a constant is allowed here, not a reference", hint="Quote it if it is text."
        )

    def call(self, name: str, arguments: list[Value]) -> NoReturn:
        raise TemplateError("Only a constant is allowed here, not a function call")


CONSTANTS = Scope(_NoContext(), {})


def constant(attribute: Attribute, wanted: Type) -> Value:
    try:
        return convert(evaluate(attribute.value, CONSTANTS), wanted)
    except TemplateError as error:
        raise located(error, attribute.value.span) from None


def flag(body: Body, name: str, problems: Problems, default: bool = False) -> bool:
    if name in body.attributes:
        with problems.collecting():
            value = constant(body.attributes[name], BOOL)
            if type(value) is not bool:
                raise TemplateError(f'"{name}" must be true or false', body.attributes[name].span)
            return value
    return default


def text(body: Body, name: str, problems: Problems) -> str | None:
    if name in body.attributes:
        with problems.collecting():
            value = constant(body.attributes[name], STRING)
            return value if type(value) is str else None
    return None


def has_labels(block: Block, count: int, problems: Problems) -> bool:
    if len(block.labels) != count:
        wanted = ("no label", "one label", "two labels")[count]
        problems.refuse(f'A "{block.type}" block takes {wanted}, not {len(block.labels)}', block.header)
    return len(block.labels) == count


def expect(
    block: Block,
    problems: Problems,
    required: Sequence[str] = (),
    optional: Collection[str] = (),
    blocks: Mapping[str, int] = NO_BLOCKS,
) -> bool:
    """Refuse what does not belong in the block. True if it has all that is required."""
    for name, attribute in block.body.attributes.items():
        if name not in required and name not in optional:
            hint = f"Write it as a block: {name} {{ ... }}" if name in blocks else None
            hint = hint or did_you_mean(name, [*required, *optional])
            problems.refuse_argument(f'A "{block.type}" block has no argument "{name}"', attribute, hint)
    for inner in block.body.blocks:
        if inner.type in blocks:
            has_labels(inner, blocks[inner.type], problems)
        else:
            hint = did_you_mean(inner.type, blocks)
            problems.refuse(f'A "{block.type}" block cannot hold a "{inner.type}" block', inner.header, hint)
            problems.withheld.append(inner.body.span)
    missing = [name for name in required if name not in block.body.attributes]
    for name in missing:
        problems.refuse(f'The "{block.type}" block needs the argument "{name}"', block.header)
    return not missing


def only_block(body: Body, kind: str, problems: Problems) -> Block | None:
    found = [block for block in body.blocks if block.type == kind]
    for extra in found[1:]:
        problems.refuse(f'Only one "{kind}" block is allowed here', extra.header)
    return found[0] if found else None


def conditions(body: Body, kinds: Collection[str], problems: Problems) -> list[Condition]:
    return [
        Condition(
            block.type, block.body.attributes["condition"].value, block.body.attributes["error_message"].value
        )
        for block in body.blocks
        if block.type in kinds and expect(block, problems, ("condition", "error_message"))
    ]


def content_of(body: Body, problems: Problems, meta: Collection[str] = ()) -> Content:
    """All but the meta-arguments. Inside a block called `_`, their names are ordinary ones."""
    attributes = {name: item for name, item in body.attributes.items() if name not in meta}
    content = Content(attributes, {})
    if meta:
        only_block(body, "_", problems)
    for block in body.blocks:
        if block.type == "_" and meta:
            escaped = content_of(block.body, problems)
            attributes.update(escaped.attributes)
            content.blocks.update(escaped.blocks)
        elif block.type == "dynamic":
            _add_dynamic(content, block, problems, meta)
        elif block.type not in meta:
            content.blocks.setdefault(block.type, []).append(Nested(block, content_of(block.body, problems)))
    for name in content.blocks.keys() & attributes.keys():
        problems.refuse(f'"{name}" is set both as an argument and as a block', attributes[name].span)
    return content


def _add_dynamic(content: Content, block: Block, problems: Problems, meta: Collection[str]) -> None:
    if not has_labels(block, 1, problems):
        return
    name = block.labels[0]
    complete = expect(block, problems, ("for_each",), ("iterator", "labels"), {"content": 0})
    inner = only_block(block.body, "content", problems)
    if name in meta:
        problems.refuse(f'A "{name}" block cannot be dynamic', block.header)
    elif inner is None:
        problems.refuse('A "dynamic" block needs a "content" block', block.header)
    elif complete:
        for_each, iterator = block.body.attributes["for_each"], _iterator(block, problems)
        nested = Nested(block, content_of(inner.body, problems), for_each, iterator)
        content.blocks.setdefault(name, []).append(nested)


def _iterator(block: Block, problems: Problems) -> str:
    if attribute := block.body.attributes.get("iterator"):
        if type(attribute.value) is Name:
            return attribute.value.name
        problems.refuse("The iterator must be one name, without quotes", attribute.span)
    return block.labels[0]


def unquoted(expression: Expression) -> Expression:
    """A reference, which old templates and JSON write as a string."""
    if type(expression) is Literal and type(expression.value) is str:
        return as_static_expression(expression)
    return expression


def names_in(expression: Expression) -> list[str] | None:
    """The names of `a.b[0].c`, without its keys. None if it is not such a traversal."""
    names = []
    while not isinstance(expression, Name):
        if isinstance(expression, GetAttribute):
            names.append(expression.name)
        elif not isinstance(expression, Index):
            return None
        expression = expression.target
    return [expression.name, *reversed(names)]


def dependencies(body: Body, problems: Problems) -> list[Expression]:
    attribute = body.attributes.get("depends_on")
    if attribute is None:
        return []
    with problems.collecting():
        if type(attribute.value) is not TupleOf:
            raise TemplateError("depends_on must be a list of references", attribute.span)
        items = [unquoted(item) for item in attribute.value.items]
        for item in items:
            names = names_in(item)
            if names is None or any(
                type(node) is Index and type(node.key) is not Literal for node in walk(item)
            ):
                raise TemplateError("depends_on takes references, not other expressions", item.span)
            if len(names) > (3 if names[0] in ("data", "ephemeral", "resource", "module") else 2):
                raise TemplateError("depends_on takes whole objects, not their attributes", item.span)
        return items
    return []


def provider_choice(expression: Expression) -> ProviderChoice:
    written = unquoted(expression)
    target, key = (written.target, written.key) if type(written) is Index else (written, None)
    first, alias = (target.target, target.name) if type(target) is GetAttribute else (target, "")
    name = _word(first)
    if name is None or (key is not None and not alias):
        raise TemplateError("A provider is named as NAME or NAME.ALIAS", expression.span)
    check_provider_name(name, expression.span)
    return ProviderChoice(ProviderName(name, alias), key, written)


def _word(expression: Expression) -> str | None:
    """Where a name is expected, a keyword is one too: there is a provider called `null`."""
    if type(expression) is Literal and (expression.value is None or type(expression.value) is bool):
        return "null" if expression.value is None else str(expression.value).lower()
    return expression.name if type(expression) is Name else None


def check_provider_name(name: str, span: Span) -> None:
    if "_" in name or name != name.lower() or not all(name.split("-")):
        hint = "Use lower-case letters and digits, with single dashes between them."
        raise TemplateError(f'"{name}" is not a valid name for a provider', span, hint)


def repetition(block: Block, lifecycle: Block | None, problems: Problems) -> Attribute | None:
    attributes = block.body.attributes
    enabled = lifecycle.body.attributes.get("enabled") if lifecycle else None
    found = [item for item in (attributes.get("count"), attributes.get("for_each"), enabled) if item]
    if len(found) > 1:
        problems.refuse(f'"{found[0].name}" and "{found[1].name}" cannot be used together', found[1].span)
    return found[0] if found else None
