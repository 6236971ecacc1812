"""Parse HCL's native syntax. Each function raises `TemplateError` or `LimitError` at the first fault."""

from typing import Any

from lark import UnexpectedToken

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl import lexer
from policy_gate.hcl.builder import check_depth
from policy_gate.hcl.grammar import parser
from policy_gate.hcl.syntax import Body, Expression
from policy_gate.hcl.tokens import Token
from policy_gate.source import SourceFile, Span

_DESCRIPTIONS = {
    "$END": "the end of the text",
    "LINE_END": "the end of the line",
    "NAME": "a name",
    "TERM": "a value",
    "INT_LITERAL": "a number",
    "DBLQUOTE": "a string",
    "ATTR_SPLAT": '".*"',
    "FULL_SPLAT_START": '"[*]"',
}
_OPERATORS = frozenset(
    {"QMARK", "COLON", "DOUBLE_AMP", "DOUBLE_PIPE", "PLUS", "MINUS", "ASTERISK", "SLASH", "PERCENT", "DOT"}
    | {"DOUBLE_EQ", "NEQ", "LT", "GT", "LEQ", "GEQ"}
)
_SEPARATORS = {
    "EQ": '"="',
    "IN": '"in"',
    "FOR_OBJECT_ARROW": '"=>"',
    "COLON": '":"',
    "COMMA": '","',
    "LINE_END": "a new line",
    "RPAR": '")"',
    "RSQB": '"]"',
    "RBRACE": '"}"',
    "$END": "the end of the text",
}
_WRAP = "To continue an expression on another line, put parentheses around it."


def parse_body(file: SourceFile) -> Body:
    """A file of arguments and blocks."""
    return Body(file, 0, len(file.text), *_parse(file, lexer.FILE, "body"))


def parse_expression(file: SourceFile) -> Expression:
    """A text that is one expression, in which line breaks mean nothing."""
    return check_depth(_parse(file, lexer.EXPRESSION, "expression"))


def parse_template(file: SourceFile) -> Expression:
    """A whole text as a template, as `templatefile` reads it."""
    return check_depth(_parse(file, lexer.TEMPLATE, "string"))


def comments(file: SourceFile) -> list[Span]:
    """A body's comments, with their `#`, `//` or `/* */` but no line break. Text in strings is none."""
    reader = lexer.Lexer(file, lexer.FILE)
    for _ in reader.tokens():
        pass
    return reader.comments


def _parse(file: SourceFile, kind: str, rule: str) -> Any:
    try:
        return parser().parse(lexer.Lexer(file, kind).tokens(), start=rule)  # type: ignore[arg-type]
    except UnexpectedToken as error:
        found = error.token
        token = found if isinstance(found, Token) else Token("$END", file, len(file.text), len(file.text))
        raise _explain(token, error.interactive_parser.accepts()) from None


def _explain(token: Token, expected: set[str]) -> TemplateError:
    """Say what was expected and what kind of thing was found. Its text could be a secret."""
    found, hint = _DESCRIPTIONS.get(token.type) or f'"{token.span.text}"', None
    ends_line = token.type == "LINE_END"
    if token.type == "LINE_END" and token.span.file.text.startswith("}", token.start):
        found, ends_line = '"}"', False
    if "ENDFOR" in expected and "NAME" not in expected:
        wanted = '"if", "else", "endif", "for" or "endfor"'
    elif "TERM" in expected:
        wanted, hint = "a value", _WRAP if ends_line or token.type in _OPERATORS else None
    elif "KEY" in expected:
        wanted, hint = "an argument or a block", _WRAP if token.type in _OPERATORS else None
    elif "LBRACE" in expected:
        wanted = '"=", a label or "{"' if "EQ" in expected else 'a label or "{"'
        hint = 'A block\'s "{" must be on the line of its name.' if ends_line else None
    elif "NAME" in expected:
        wanted = "a name"
    else:
        wanted = " or ".join(shown for name, shown in _SEPARATORS.items() if name in expected)
        hint = _WRAP if ends_line and "COLON" in expected and "EQ" not in expected else None
    return TemplateError(f"Expected {wanted}, but found {found}", token.span, hint)
