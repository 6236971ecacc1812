"""The lexer's short cuts: the commonest phrases, each read by one pattern into one token.

Whatever these patterns do not match goes token by token, and gives the same tree.
"""

import re

from policy_gate.hcl.syntax import Attribute, Expression, Literal
from policy_gate.hcl.tokens import Token, nfc, reference
from policy_gate.source import SourceFile

_NAME = r"[A-Za-z_][A-Za-z0-9_-]*+"
_REFERENCE = rf"{_NAME}(?:\.{_NAME}){{0,8}}"
_TEXT = r'[^"\\$%\r\n]*+'

_match_line = re.compile(
    rf"""[ \t\n]*+ (?:\r\n[ \t\n]*+){{0,4}} (?!for\b) ({_NAME}) [ \t]*+ (?:
        (=) (?![=>]) [ \t]*+ (?: (?: "({_TEXT})" | ({_REFERENCE}) | ([0-9]{{1,18}}) ) [ \t]*+ \r?\n )?
      | (?: "({_TEXT})" [ \t]*+ (?: "({_TEXT})" [ \t]*+ )? )? (\{{) \r?\n
    )""",
    re.VERBOSE,
).match
_NAME_GROUP, _EQUALS, _STRING, _DOTTED, _DIGITS, _FIRST_LABEL, _SECOND_LABEL, _BRACE = range(1, 9)
_LONGEST_RUN = 1000  # lines in one token, so that the lexer gets to look at the clock

match_plain_string = re.compile(f'"({_TEXT})"').match
match_plain_interpolation = re.compile(rf"\$\{{({_REFERENCE})\}}").match


def read_lines(file: SourceFile, position: int, in_body: bool) -> list[Token]:
    """From the start of an item: whole lines like `a = b.c`, then a `name =` or a block's header."""
    text = file.text
    start = position
    plain: list[Attribute | tuple[Literal, Expression]] = []
    value: Expression
    while (line := _match_line(text, position)) and len(plain) < _LONGEST_RUN:
        kind = line.lastindex
        if kind == _STRING:
            first, last = line.span(_STRING)
            value = Literal(file, first - 1, last + 1, nfc(line[_STRING]))
        elif kind == _DOTTED:
            value = reference(file, line.start(_DOTTED), line[_DOTTED])
        elif kind == _DIGITS:
            value = Literal(file, *line.span(_DIGITS), int(line[_DIGITS]))
        else:
            break
        if in_body:
            plain.append(Attribute(file, line.start(_NAME_GROUP), value.end, line[_NAME_GROUP], value))
        else:
            plain.append((Literal(file, *line.span(_NAME_GROUP), line[_NAME_GROUP]), value))
        position = line.end()
    kind_of_run = "PLAIN_ATTRIBUTES" if in_body else "PLAIN_ITEMS"
    tokens = [Token(kind_of_run, file, start, position, plain)] if plain else []
    if line is None:
        return tokens
    if line.lastindex != _BRACE:
        tokens.append(Token("KEY", file, line.start(_NAME_GROUP), line.end(_EQUALS), line[_NAME_GROUP]))
    elif in_body:
        tokens.append(_header(file, line))
    return tokens


def _header(file: SourceFile, line: re.Match[str]) -> Token:
    if line[_SECOND_LABEL] is not None:
        labels, end = [nfc(line[_FIRST_LABEL]), nfc(line[_SECOND_LABEL])], line.end(_SECOND_LABEL) + 1
    elif line[_FIRST_LABEL] is not None:
        labels, end = [nfc(line[_FIRST_LABEL])], line.end(_FIRST_LABEL) + 1
    else:
        labels, end = [], line.end(_NAME_GROUP)
    return Token("HEADER", file, line.start(_NAME_GROUP), line.end(_BRACE), (line[_NAME_GROUP], labels, end))
