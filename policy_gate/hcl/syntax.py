"""The syntax tree. Nodes hold offsets into their file and are never changed once parsed."""

from dataclasses import dataclass

from policy_gate.source import SourceFile, Span
from policy_gate.values.value import Value


@dataclass(slots=True, eq=False)
class Node:
    file: SourceFile
    start: int
    end: int

    @property
    def span(self) -> Span:
        return Span(self.file, self.start, self.end)


class Expression(Node):
    __slots__ = ()


@dataclass(slots=True, eq=False)
class Literal(Expression):
    """A number, bool, null, or a string with no interpolation."""

    value: Value


@dataclass(slots=True, eq=False)
class Name(Expression):
    name: str


@dataclass(slots=True, eq=False)
class GetAttribute(Expression):
    target: Expression
    name: str


@dataclass(slots=True, eq=False)
class Index(Expression):
    target: Expression
    key: Expression


class SplatItem(Expression):
    """Stands for each item of the splat whose `each` it is at the root of."""

    __slots__ = ()


@dataclass(slots=True, eq=False)
class Splat(Expression):
    target: Expression
    each: Expression


@dataclass(slots=True, eq=False)
class Call(Expression):
    name: str
    arguments: list[Expression]
    expand_last: bool


@dataclass(slots=True, eq=False)
class Unary(Expression):
    operator: str
    operand: Expression


@dataclass(slots=True, eq=False)
class Binary(Expression):
    operator: str
    left: Expression
    right: Expression


@dataclass(slots=True, eq=False)
class Conditional(Expression):
    condition: Expression
    if_true: Expression
    if_false: Expression


@dataclass(slots=True, eq=False)
class Parentheses(Expression):
    """`(x)`, or a template that is one interpolation alone: `"${x}"`."""

    inner: Expression


@dataclass(slots=True, eq=False)
class TupleOf(Expression):
    items: list[Expression]


@dataclass(slots=True, eq=False)
class ObjectOf(Expression):
    """A bare key is already a string `Literal`."""

    items: list[tuple[Expression, Expression]]


@dataclass(slots=True, eq=False)
class For(Expression):
    """Builds an object if it has a key, else a tuple."""

    key_name: str | None
    value_name: str
    collection: Expression
    key: Expression | None
    value: Expression
    condition: Expression | None
    grouped: bool


@dataclass(slots=True, eq=False)
class Template(Expression):
    """Parts joined as strings. `%{ if }` is a `Conditional` of two templates."""

    parts: list[Expression]


@dataclass(slots=True, eq=False)
class TemplateFor(Expression):
    """`%{ for }`: the loop's results, joined."""

    loop: For


@dataclass(slots=True, eq=False)
class Attribute(Node):
    name: str
    value: Expression


@dataclass(slots=True, eq=False)
class Body(Node):
    attributes: dict[str, Attribute]
    blocks: list["Block"]


@dataclass(slots=True, eq=False)
class Block(Node):
    type: str
    labels: list[str]
    body: Body
    header_end: int

    @property
    def header(self) -> Span:
        return Span(self.file, self.start, self.header_end)
