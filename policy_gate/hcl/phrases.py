"""The lexer's short cut: a run of plain lines becomes one token, which costs the parser far less.

A plain term is a whole number, a reference, a string that interpolates only references, or a short call,
list or object of plain values. A plain value is a term with a few indices, an equality of two such, or a
conditional of plain values. A plain line sets a name to a plain value, or is a block of plain lines.
What is not plain goes to the parser token by token.
"""

import re

from policy_gate.hcl.builder import headed_block, sort_items
from policy_gate.hcl.syntax import (
    Attribute,
    Binary,
    Call,
    Conditional,
    Expression,
    GetAttribute,
    Index,
    Literal,
    ObjectOf,
    Parentheses,
    Template,
    TupleOf,
)
from policy_gate.hcl.tokens import Token, reference
from policy_gate.source import SourceFile
from policy_gate.values.text import nfc

# A term that turns out not to be plain is read again from one level further in. These bound that waste.
_DEEPEST = 4
_WINDOW = 16_384

_NAME = r"(?!for\b)[A-Za-z_][A-Za-z0-9_-]*+"
_REFERENCE = rf"{_NAME}(?:\.[A-Za-z_][A-Za-z0-9_-]*+){{0,8}}"
_TEXT = r'[^"\\$%\r\n]*+(?:%(?![%{])[^"\\$%\r\n]*+){0,8}'

_match_line = re.compile(
    rf"""[ \t\r\n]*+ (?:
        ({_NAME}) [ \t]*+ (?:
            (=) [ \t]*+ (?=[^=>]) | (?: "([\w-]*+)" [ \t]*+ (?: "([\w-]*+)" [ \t]*+ )? )? (\{{) \r?\n
        )
      | (\}}) \r?\n
    )""",
    re.VERBOSE | re.ASCII,
).match
_KEY, _EQUALS, _FIRST_LABEL, _SECOND_LABEL, _BRACE, _CLOSING_BRACE = range(1, 7)

_match_term = re.compile(rf'"({_TEXT})"|({_NAME})\(|({_REFERENCE})|([0-9]{{1,18}})|(\[)|(\{{)|(")').match
_STRING, _CALL, _DOTTED, _DIGITS, _LIST, _OBJECT, _TEMPLATE = range(1, 8)

_match_after_index = re.compile(r"\]((?:\.[A-Za-z_][A-Za-z0-9_-]*+){0,8})").match
_match_operator = re.compile(r" (==|!=|\?) ").match
_match_template_part = re.compile(rf'({_TEXT})(?:\$\{{({_REFERENCE})\}}|")').match
_match_key = re.compile(rf'(?:({_NAME})|"({_TEXT})")[ \t]*+[=:][ \t]*+').match
_match_start = re.compile(r"[ \t\r\n]*+([]})])?").match
_match_after_item = re.compile(r"[ \t\r\n]*+(?:,[ \t\r\n]*+|(?=[])]))([])])?").match
_match_after_pair = re.compile(r"[ \t]*+(?:[,\r\n][ \t\r\n]*+|(?=\}))(\})?").match
_match_line_end = re.compile(r"[ \t]*+\r?\n").match
_LONE_CR = re.compile(r"\r(?!\n)")


class PhraseReader:
    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._text = file.text
        self._stop = 0
        self._usable = not _LONE_CR.search(file.text)  # so that the patterns can take CR for a space

    def read_lines(self, position: int, in_body: bool, depth_left: int) -> list[Token]:
        """From the start of an item: plain lines, headers of blocks that go on, and a last `name =`."""
        if not self._usable:
            return []
        file, text = self._file, self._text
        self._stop = position + _WINDOW
        run = Token("PLAIN_LINES" if in_body else "PLAIN_ITEMS", file, position, position, [])
        tokens = [run]  # then a header and a run for each block that is open
        while line := _match_line(text, run.end, self._stop):
            kind = line.lastindex
            if kind == _EQUALS:
                value = self._value(line.end(), min(depth_left, _DEEPEST))
                if not value or not (line_end := _match_line_end(text, value.end)):
                    tokens.append(Token("KEY", file, line.start(_KEY), line.end(_EQUALS), line[_KEY]))
                    break
                if in_body:
                    run.value.append(Attribute(file, line.start(_KEY), value.end, line[_KEY], value))
                else:
                    run.value.append((Literal(file, line.start(_KEY), line.end(_KEY), line[_KEY]), value))
                run.end = line_end.end()
            elif kind == _BRACE and in_body and depth_left:
                run = Token("PLAIN_LINES", file, line.end(), line.end(), [])
                tokens += (self._header(line), run)
                depth_left -= 1
            elif kind == _CLOSING_BRACE and len(tokens) > 1:
                items, header, run = tokens.pop().value, tokens.pop(), tokens[-1]
                run.value.append(headed_block(header, sort_items(items), line.end(_CLOSING_BRACE)))
                run.end = line.end()
                depth_left += 1
            else:
                break
        return [token for token in tokens if token.value]

    def _header(self, line: re.Match[str]) -> Token:
        labels = [label for label in line.group(_FIRST_LABEL, _SECOND_LABEL) if label is not None]
        header_end = line.end(_EQUALS + len(labels)) + 1 if labels else line.end(_KEY)
        header = (line[_KEY], labels, header_end)
        return Token("HEADER", self._file, line.start(_KEY), line.end(_BRACE), header)

    def read_string(self, start: int) -> Expression | None:
        self._stop = start + _WINDOW
        return self._term(start, 0)

    def _value(self, start: int, depth: int) -> Expression | None:
        """It may stop short of the expression's end, so callers look at what follows it."""
        file, text = self._file, self._text
        node = self._indexed(start, depth)
        if not node or not depth or not (operator := _match_operator(text, node.end)):
            return node
        if operator[1] in ("==", "!="):
            if not (right := self._indexed(operator.end(), depth - 1)):
                return None
            node = Binary(file, start, right.end, operator[1], node, right)
        if not text.startswith(" ? ", node.end):
            return node
        if_true = self._value(node.end + 3, depth - 1)
        if not if_true or not text.startswith(" : ", if_true.end):
            return None
        if_false = self._value(if_true.end + 3, depth - 1)
        return if_false and Conditional(file, start, if_false.end, node, if_true, if_false)

    def _indexed(self, start: int, depth: int) -> Expression | None:
        node = self._term(start, depth)
        while node and depth and self._text.startswith("[", node.end):
            depth -= 1
            key = self._value(node.end + 1, depth)
            if not key or not (after := _match_after_index(self._text, key.end)):
                return None
            node = Index(self._file, start, key.end + 1, node, key)
            for name in after[1].split(".")[1:]:
                node = GetAttribute(self._file, start, node.end + len(name) + 1, node, name)
        return node

    def _term(self, start: int, depth: int) -> Expression | None:
        match = _match_term(self._text, start, self._stop)
        if match is None:
            return None
        kind, end = match.lastindex, match.end()
        if kind == _STRING:
            return Literal(self._file, start, end, nfc(match[_STRING]))
        if kind == _DOTTED:
            return reference(self._file, start, match[_DOTTED])
        if kind == _DIGITS:
            return Literal(self._file, start, end, int(match[_DIGITS]))
        if kind == _TEMPLATE:
            return self._template(start)
        if not depth:
            return None
        if kind == _OBJECT:
            return self._object(start, depth - 1)
        items, end = self._items(end, depth - 1)
        if not end or self._text[end - 1] != (")" if kind == _CALL else "]"):
            return None
        if kind == _CALL:
            return Call(self._file, start, end, match[_CALL], items, False)
        return TupleOf(self._file, start, end, items)

    def _items(self, position: int, depth: int) -> tuple[list[Expression], int]:
        """Those of a list or call, and where its closing bracket ends: 0 if it is not plain."""
        items: list[Expression] = []
        between = _match_start(self._text, position)
        while between and not between.lastindex and (item := self._value(between.end(), depth)):
            items.append(item)
            between = _match_after_item(self._text, item.end)
        return items, between.end() if between and between.lastindex else 0

    def _object(self, start: int, depth: int) -> Expression | None:
        file, text = self._file, self._text
        items: list[tuple[Expression, Expression]] = []
        between = _match_start(text, start + 1)
        while between and not between.lastindex:
            key = _match_key(text, between.end())
            value = key and self._value(key.end(), depth)
            if not key or not value:
                return None
            name, end = (key[1], key.end(1)) if key.lastindex == 1 else (nfc(key[2]), key.end(2) + 1)
            items.append((Literal(file, key.start(), end, name), value))
            between = _match_after_pair(text, value.end)
        return ObjectOf(file, start, between.end(), items) if between and between[1] == "}" else None

    def _template(self, start: int) -> Expression | None:
        file, position = self._file, start + 1
        parts: list[Expression] = []
        while part := _match_template_part(self._text, position, self._stop):
            if part[1]:
                parts.append(Literal(file, position, part.end(1), nfc(part[1])))
            position = part.end()
            if part[2] is None:
                if len(parts) == 1:
                    return Parentheses(file, start, position, parts[0])
                return Template(file, start, position, parts)
            parts.append(reference(file, part.start(2), part[2]))
        return None
