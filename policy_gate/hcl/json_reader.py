"""JSON as a syntax tree with positions, exact numbers, and every duplicate key."""

import json
import re
from dataclasses import dataclass, field

from policy_gate.diagnostics import ParseError
from policy_gate.hcl.syntax import Expression, Literal, ObjectOf, TupleOf
from policy_gate.hcl.tokens import KEYWORDS, number, too_deep
from policy_gate.limits import active_limits, check_deadline
from policy_gate.source import SourceFile, Span
from policy_gate.values.text import nfc

_match_token = re.compile(
    r"""[ \t\r\n]*+ (?:
        (?P<plain> "[^"\\\x00-\x1f]*+" ) | (?P<mark> [][{}:,] ) | (?P<escaped> " )
      | (?P<number> -? (?: 0 | [1-9][0-9]*+ ) (?: \.[0-9]++ )? (?: [eE][+-]?[0-9]++ )? (?! [\w.+-] ) )
      | (?P<keyword> (?: true | false | null ) \b ) | (?P<end> \Z ) | (?P<stray> . )
    )""",
    re.VERBOSE,
).match
_match_characters = re.compile(r'(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4}){1,4096}').match
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class _Open:
    start: int
    closer: str
    parts: list[Expression] = field(default_factory=list)  # of an object: keys and values in turn


class JsonReader:
    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._text = file.text
        self._start = self._end = 1 if file.text.startswith("\ufeff") else 0
        self._kind = ""  # of the current token: a group of the pattern, or the mark itself

    def read(self) -> Expression:
        stack: list[_Open] = []
        self._advance()
        while True:
            value = self._start_value(stack)
            while value is not None:
                self._advance()
                if not stack:
                    if self._kind != "end":
                        raise self._expected("the end of the file")
                    return value
                value = self._add(stack, value)

    def _advance(self) -> None:
        match = _match_token(self._text, self._end)
        assert match and match.lastgroup  # the pattern ends with "anything"
        kind = match.lastgroup
        self._start, self._end = match.span(kind)
        self._kind = match[kind] if kind == "mark" else kind

    def _start_value(self, stack: list[_Open]) -> Expression | None:
        """The value here if it ends with this token or is empty; otherwise open it."""
        if self._kind != "{" and self._kind != "[":
            return self._scalar()
        stack.append(_Open(self._start, "}" if self._kind == "{" else "]"))
        if len(stack) > active_limits().nesting:
            raise too_deep(self._file, self._start)
        self._advance()
        if self._kind == stack[-1].closer:
            return self._close(stack.pop())
        self._read_key(stack[-1])
        return None

    def _add(self, stack: list[_Open], value: Expression) -> Expression | None:
        """Add an item to the innermost collection, and return the collection if it ends here."""
        opened = stack[-1]
        opened.parts.append(value)
        if self._kind == opened.closer:
            return self._close(stack.pop())
        if self._kind != ",":
            raise self._expected(f'"," or "{opened.closer}"')
        comma = Span(self._file, self._start, self._end)
        self._advance()
        if self._kind == opened.closer:
            raise ParseError("JSON allows no comma after the last item", comma)
        check_deadline()
        self._read_key(opened)
        return None

    def _read_key(self, opened: _Open) -> None:
        if opened.closer == "]":
            return
        if self._kind != "plain" and self._kind != "escaped":
            raise self._expected("a property's name in double quotes")
        opened.parts.append(self._scalar())
        self._advance()
        if self._kind != ":":
            raise self._expected('":"')
        self._advance()

    def _close(self, opened: _Open) -> Expression:
        parts = opened.parts
        if opened.closer == "]":
            return TupleOf(self._file, opened.start, self._end, parts)
        return ObjectOf(self._file, opened.start, self._end, list(zip(parts[::2], parts[1::2], strict=True)))

    def _scalar(self) -> Literal:
        file, start, end = self._file, self._start, self._end
        if self._kind == "plain":
            return Literal(file, start, end, nfc(self._text[start + 1 : end - 1]))
        if self._kind == "escaped":
            return self._escaped_string()
        if self._kind == "keyword":
            return Literal(file, start, end, KEYWORDS[self._text[start:end]])
        if self._kind == "number":
            return number(file, start, end)
        raise self._expected("a JSON value")

    def _escaped_string(self) -> Literal:
        text, end = self._text, self._end
        while characters := _match_characters(text, end):
            end = characters.end()
        if not text.startswith('"', end):
            message = "A JSON string is never closed, or holds a raw line break, tab or control character"
            if text.startswith("\\", end):
                message = "A JSON string has an escape sequence that does not exist"
            raise ParseError(message, Span(self._file, end, end))
        self._end = end + 1
        value = json.loads(text[self._start : self._end])
        if not value.isascii():
            value = nfc(_SURROGATE.sub("\ufffd", value))  # half a pair, read as Terraform reads it
        return Literal(self._file, self._start, self._end, value)

    def _expected(self, wanted: str) -> ParseError:
        span = Span(self._file, self._start, self._end)
        if self._kind == "end":
            return ParseError(f"Expected {wanted}, but found the end of the file", span)
        is_comment = self._text.startswith(("#", "//", "/*"), self._start)
        hint = (
            'JSON has no comments. In a block, a property named "//" serves as one.' if is_comment else None
        )
        return ParseError(f"Expected {wanted}", span, hint)
