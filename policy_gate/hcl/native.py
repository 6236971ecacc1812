"""Parse HCL's native syntax. Each function raises `ParseError` or `LimitError` at the first fault."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from policy_gate.hcl import lexer
from policy_gate.hcl.builder import check_depth, sort_items
from policy_gate.hcl.faults import unexpected_token
from policy_gate.hcl.syntax import Body, Expression
from policy_gate.hcl.tokens import Token
from policy_gate.source import SourceFile, Span


def parse_body(file: SourceFile) -> Body:
    """A file of arguments and blocks. If the lexer's short cut reads it all, the parser is not loaded."""
    tokens, read = lexer.Lexer(file, lexer.FILE).tokens(), []
    for token in tokens:
        read.append(token)
        if token.type != "PLAIN_LINES":
            return Body(file, 0, len(file.text), *_parse(file, chain(read, tokens), "body"))
    return Body(file, 0, len(file.text), *sort_items([item for token in read for item in token.value]))


def parse_expression(file: SourceFile) -> Expression:
    """A text that is one expression, in which line breaks mean nothing."""
    return check_depth(_parse(file, lexer.Lexer(file, lexer.EXPRESSION).tokens(), "expression"))


def parse_template(file: SourceFile) -> Expression:
    """A whole text as a template, as `templatefile` reads it."""
    return check_depth(_parse(file, lexer.Lexer(file, lexer.TEMPLATE).tokens(), "string"))


def comments(file: SourceFile) -> list[Span]:
    """A body's comments, with their `#`, `//` or `/* */` but no line break. Text in strings is none."""
    reader = lexer.Lexer(file, lexer.FILE)
    for _ in reader.tokens():
        pass
    return reader.comments


def _parse(file: SourceFile, tokens: Iterator[Token], rule: str) -> Any:
    from lark import UnexpectedToken

    from policy_gate.hcl.grammar import parser

    try:
        return parser().parse(tokens, start=rule)
    except UnexpectedToken as error:
        found = error.token
        token = found if isinstance(found, Token) else Token("$END", file, len(file.text), len(file.text))
        expected = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
        raise unexpected_token(token, expected) from None
