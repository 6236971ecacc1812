"""HCL's native syntax as the terminals of python-hcl2's grammar.

A stack of what is open says whether we are in text or code, whether a line break ends an item, and
whether a word such as `for` is a keyword or a name.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Final

from policy_gate.diagnostics import ParseError
from policy_gate.hcl import strings
from policy_gate.hcl.faults import stray_character
from policy_gate.hcl.phrases import PhraseReader
from policy_gate.hcl.tokens import Token, number, reference, too_deep
from policy_gate.limits import active_limits, check_deadline
from policy_gate.source import SourceFile, Span
from policy_gate.values.text import nfc

# What can be open. The names are those that error messages use.
FILE: Final = "file"
EXPRESSION: Final = "expression"
TEMPLATE: Final = "template"
_BLOCK, _ONE_LINE_BLOCK, _OBJECT, _FOR_OBJECT = "block", "one-line block", "object", "for expression"
_LIST, _INDEX, _PARENTHESIS = "list", "index", "parenthesis"
_STRING, _HEREDOC, _INTERPOLATION, _DIRECTIVE = "string", "heredoc", "interpolation", "directive"

_BODIES = frozenset({FILE, _BLOCK, _ONE_LINE_BLOCK})
_IN_LINES = _BODIES | {_OBJECT}
_TEXTS = frozenset({TEMPLATE, _STRING, _HEREDOC})
_CLOSERS = {_LIST: "]", _INDEX: "]", _PARENTHESIS: ")"} | dict.fromkeys(
    (_BLOCK, _ONE_LINE_BLOCK, _OBJECT, _FOR_OBJECT, _INTERPOLATION, _DIRECTIVE), "}"
)
_CLOSING_TYPES = {"}": "RBRACE", "~}": "RBRACE", "]": "RSQB", ")": "RPAR"}
_OPERATORS = (
    {"==": "DOUBLE_EQ", "!=": "NEQ", "<": "LT", ">": "GT", "<=": "LEQ", ">=": "GEQ", "!": "NOT"}
    | {"+": "PLUS", "-": "MINUS", "*": "ASTERISK", "/": "SLASH", "%": "PERCENT", "?": "QMARK"}
    | {"&&": "DOUBLE_AMP", "||": "DOUBLE_PIPE", ",": "COMMA", ".": "DOT", "=": "EQ", ":": "COLON"}
    | {"=>": "FOR_OBJECT_ARROW", "...": "ELLIPSIS"}
)
_DIRECTIVES = frozenset({"if", "else", "endif", "for", "endfor"})
_ENDS_OPERAND = frozenset(
    {"NAME", "TERM", "INT_LITERAL", "DBLQUOTE", "RBRACE", "RSQB", "RPAR", "ELLIPSIS"}
    | {"ATTR_SPLAT", "FULL_SPLAT_START"}
)
_BEFORE_ITEM = frozenset({"", "LINE_END", "LBRACE", "HEADER", "PLAIN_LINES", "PLAIN_ITEMS"})

# ASCII letters, digits, "_" and "-", and all beyond ASCII, which `_name` then looks at more closely.
_NAME = r"[^\x00-@\[-^`{-\x7f][^\x00-,./:-@\[-^`{-\x7f]*+"
_match_code = re.compile(
    rf"""[ \t]*+ (?:
        (?P<word> {_NAME} ) | (?P<quote> " ) | (?P<opener> [({{\[] )
      | (?P<newline> \r?\n (?: [ \t]*+ \r?\n ){{0,4096}} )
      | (?P<closer> [)}}\]] | ~\}} ) | (?P<number> [0-9] (?: \.*+ (?: [0-9]++ | [eE][+-]?[0-9] ) )* )
      | (?P<comment> (?: \# | // ) [^\n]*+ | /\* (?s:.*?) \*/ )
      | (?P<heredoc> << -? {_NAME} \r?\n )
      | (?P<operator> [=!<>]= | => | && | \|\| | \.\.\. | (?! /\* | << | :: ) [-+*/%?<>!,.=:] )
      | (?P<end> \Z ) | (?P<stray> (?s:.) )
    )""",
    re.VERBOSE,
).match
_match_name = re.compile(_NAME).match
_match_attributes = re.compile(r"(?:\.[A-Za-z_][A-Za-z0-9_-]*+(?![^\x00-\x7f])){1,8}").match
_match_inline_gap = re.compile(r"(?:[ \t]++|/\*(?s:.*?)\*/)*").match
_match_gap = re.compile(r"(?:[ \t\n]++|\r\n|/\*(?s:.*?)\*/|(?:#|//)[^\n]*+)*").match


@dataclass(slots=True)
class _Open:
    kind: str
    start: int
    marker: str = ""  # of a heredoc
    in_value: bool = False  # of a body: the current item's "=" has been read


class Lexer:
    """Reads one file as a body (`FILE`), an `EXPRESSION` or a `TEMPLATE`."""

    def __init__(self, file: SourceFile, kind: str) -> None:
        self.comments: list[Span] = []
        self._file = file
        self._text = file.text
        self._phrases = PhraseReader(file)
        self._position = 1 if file.text.startswith("\ufeff") else 0
        self._open = _Open(kind, 0)
        self._outer: list[_Open] = []
        self._nesting = active_limits().nesting
        self._previous = ""  # the type of the last token
        self._finished = False

    def tokens(self) -> Iterator[Token]:
        file, text, steps = self._file, self._text, 0
        if self._open.kind is TEMPLATE:
            yield Token("DBLQUOTE", file, 0, 0, strings.UNQUOTED)
        while not self._finished:
            steps += 1
            if not steps % 16:
                check_deadline()
            kind = self._open.kind
            if self._previous in _BEFORE_ITEM and kind in _IN_LINES and kind is not _ONE_LINE_BLOCK:
                depth_left = self._nesting - len(self._outer)
                for phrase in self._phrases.read_lines(self._position, kind is not _OBJECT, depth_left):
                    self._note(phrase)
                    yield phrase
            if kind in _TEXTS:
                token: Token | None = self._read_text()
            else:
                match = _match_code(text, self._position)
                assert match and match.lastgroup  # the pattern ends with "anything"
                start, self._position = match.span(match.lastgroup)
                token = _READERS[match.lastgroup](self, start, self._position)
            if token is not None:
                self._previous = token.type
                yield token

    def _note(self, phrase: Token) -> None:
        self._position, self._previous = phrase.end, phrase.type
        if phrase.type == "KEY":
            self._open.in_value = True
        elif phrase.type == "HEADER":
            self._push(_BLOCK, phrase.start)

    def _push(self, kind: str, start: int, marker: str = "") -> None:
        self._outer.append(self._open)
        self._open = _Open(kind, start, marker)
        if len(self._outer) > self._nesting:
            raise too_deep(self._file, start)

    def _error(self, message: str, start: int, hint: str | None = None) -> ParseError:
        return ParseError(message, Span(self._file, start, min(start + 1, len(self._text))), hint)

    def _in_header(self) -> bool:
        return self._open.kind in _BODIES and not self._open.in_value

    def _past_gap(self, position: int) -> int:
        """Where the next token starts. A line break that ends an item is a token."""
        gap = (_match_inline_gap if self._open.kind in _IN_LINES else _match_gap)(self._text, position)
        return gap.end() if gap else position

    def _name(self, start: int, end: int) -> str:
        name = self._text[start:end]
        if name.isascii():
            return name
        for offset, character in enumerate(name):
            is_letter = character.isalpha() or character in "-゛゜"  # more than Python's names allow
            if not is_letter and not ("a" + character if offset else character).isidentifier():
                raise stray_character(self._file, start + offset)
        return nfc(name)

    # One reader for each group of `_match_code`

    def _word(self, start: int, end: int) -> Token:
        file, text, previous = self._file, self._text, self._previous
        name = self._name(start, end)
        if name in _DIRECTIVES or name == "in":
            keyword = self._keyword(name)
            if keyword:
                return Token(keyword, file, start, end)
        following = text[end : end + 1]
        if following == "." and previous != "DOT":
            attributes = _match_attributes(text, end)
            if attributes and len(name) == end - start:
                self._position = attributes.end()
                return Token(
                    "TERM", file, start, self._position, reference(file, start, name + attributes[0])
                )
        elif following not in "(,)]":
            name = self._with_namespaces(name)
        return Token("NAME", file, start, self._position, name)

    def _keyword(self, name: str) -> str | None:
        previous, kind = self._previous, self._open.kind
        if previous == "DIRECTIVE_START":
            return name.upper()
        if name == "for" and previous == "LBRACE" and kind is _OBJECT:
            self._open.kind = _FOR_OBJECT
            return "FOR"
        if name == "for" and previous == "LSQB" and kind is _LIST:
            return "FOR"
        if name in ("if", "in") and previous in _ENDS_OPERAND and kind not in _IN_LINES:
            return name.upper()
        return None

    def _with_namespaces(self, name: str) -> str:
        """The whole of a function's name, such as `provider::aws::arn_parse`."""
        names = [name]
        while self._text.startswith("::", colons := self._past_gap(self._position)):
            part = _match_name(self._text, self._past_gap(colons + 2))
            if part is None:
                raise self._error('A function\'s name must follow "::"', colons)
            names.append(self._name(*part.span()))
            self._position = part.end()
        if len(names) > 1 and not self._text.startswith("(", colons):
            raise self._error('A name with "::" is a function\'s, so "(" must follow it', self._position - 1)
        return "::".join(names)

    def _newline(self, start: int, end: int) -> Token | None:
        kind = self._open.kind
        if kind not in _IN_LINES or self._previous in _BEFORE_ITEM:
            return None
        if kind is _OBJECT and self._previous == "COMMA":
            self._previous = "LINE_END"
            return None
        if kind is _ONE_LINE_BLOCK:
            hint = 'Close it on this line, or start a new line after its "{".'
            raise self._error("A block that has an argument on its first line must end there", start, hint)
        self._open.in_value = False
        return Token("LINE_END", self._file, start, end)

    def _quote(self, start: int, end: int) -> Token:
        if not self._in_header() and (plain := self._phrases.read_string(start)):
            self._position = plain.end
            return Token("TERM", self._file, start, plain.end, plain)
        self._push(_STRING, start)
        return Token("DBLQUOTE", self._file, start, end, strings.QUOTED)

    def _opener(self, start: int, end: int) -> Token:
        character = self._text[start]
        if character == "(":
            self._push(_PARENTHESIS, start)
            return Token("LPAR", self._file, start, end)
        if character == "{":
            self._push(self._kind_of_block(start) if self._in_header() else _OBJECT, start)
            return Token("LBRACE", self._file, start, end)
        if self._previous not in _ENDS_OPERAND:
            self._push(_LIST, start)
            return Token("LSQB", self._file, start, end)
        star = self._past_gap(end)
        if self._text.startswith("*", star) and self._text.startswith("]", last := self._past_gap(star + 1)):
            self._position = last + 1
            return Token("FULL_SPLAT_START", self._file, start, last + 1)
        self._push(_INDEX, start)
        return Token("LSQB", self._file, start, end)

    def _kind_of_block(self, brace: int) -> str:
        if self._open.kind is _ONE_LINE_BLOCK:
            hint = 'Start a new line after the outer block\'s "{".'
            raise self._error("A one-line block cannot hold another block", brace, hint)
        following = self._past_gap(brace + 1)
        ends_line = self._text.startswith(("\n", "\r\n", "#", "//"), following)
        return _BLOCK if ends_line else _ONE_LINE_BLOCK

    def _closer(self, start: int, end: int) -> Token:
        closer, opened = self._text[start:end], self._open
        strips = closer == "~}" and opened.kind in (_INTERPOLATION, _DIRECTIVE)
        if not strips and closer != _CLOSERS.get(opened.kind):
            if not self._outer:
                raise self._error(f'This "{closer}" closes nothing', start)
            line = self._file.position(opened.start)[0]
            needed = f'the {opened.kind} that starts on line {line} needs its "{_CLOSERS[opened.kind]}"'
            raise self._error(f'Found "{closer}" where {needed}', start)
        if opened.kind is _ONE_LINE_BLOCK and self._previous not in _BEFORE_ITEM:
            self._position = start
            return Token("LINE_END", self._file, start, start)
        self._open = self._outer.pop()
        return Token(_CLOSING_TYPES[closer], self._file, start, end, strips)

    def _number(self, start: int, end: int) -> Token:
        if self._previous != "DOT":
            return Token("TERM", self._file, start, end, number(self._file, start, end))
        if "." in self._text[start:end]:
            hint = "Use brackets, as in a[0][1]."
            raise self._error("What follows this dot reads as a decimal number, not an index", start, hint)
        return Token("INT_LITERAL", self._file, start, end, number(self._file, start, end))

    def _comment(self, start: int, end: int) -> None:
        self.comments.append(Span(self._file, start, end - (self._text[end - 1] == "\r")))

    def _heredoc(self, start: int, end: int) -> Token:
        if self._in_header():
            raise self._error("A heredoc can only be a value", start, 'Is an "=" missing before it?')
        flush = self._text[start + 2] == "-"
        marker = self._text[start + 2 + flush : end].rstrip("\r\n")
        self._name(start + 2 + flush, start + 2 + flush + len(marker))
        self._push(_HEREDOC, start, marker)
        return Token("DBLQUOTE", self._file, start, end, strings.FLUSH if flush else strings.UNQUOTED)

    def _operator(self, start: int, end: int) -> Token:
        operator = self._text[start:end]
        if operator == "=":
            self._open.in_value = True
        elif operator == "." and self._text.startswith("*", star := self._past_gap(end)):
            self._position = star + 1
            return Token("ATTR_SPLAT", self._file, start, star + 1)
        return Token(_OPERATORS[operator], self._file, start, end, operator)

    def _end(self, start: int, end: int) -> Token | None:
        if self._outer:
            raise self._unclosed()
        self._finished = True
        return self._newline(start, end)

    def _unclosed(self) -> ParseError:
        opened = self._open
        if opened.kind is _HEREDOC:
            is_usual = (
                opened.marker.isalpha() and opened.marker.isupper()
            )  # else it may be part of a password
            hint = f"End it with a line that holds only {opened.marker if is_usual else 'its marker'}."
        else:
            hint = "Add the closing " + (
                f'"{_CLOSERS[opened.kind]}".' if opened.kind in _CLOSERS else "quote."
            )
        return self._error(f"The {opened.kind} that starts here is never closed", opened.start, hint)

    def _stray(self, start: int, _end: int) -> None:
        raise stray_character(self._file, start)

    # Text

    def _read_text(self) -> Token:
        file, text, start, opened = self._file, self._text, self._position, self._open
        if opened.kind is _STRING:
            end, closed = strings.end_of_quoted_text(text, start), start + text.startswith('"', start)
        else:
            end, closed = strings.end_of_lines(text, start, opened.marker)
        if end > start:
            self._position = end
            return Token("STRING_CHARS", file, start, end)
        if closed > start:
            self._position, self._open = closed, self._outer.pop()
            return Token("DBLQUOTE", file, start, closed)
        if text.startswith(("${", "%{"), start):
            return self._start_sequence(start)
        if opened.kind is TEMPLATE and start == len(text):
            self._finished = True
            return Token("DBLQUOTE", file, start, start)
        if opened.kind is TEMPLATE:  # Terraform takes all that follows a lone CR for text
            self._position = len(text)
            return Token("STRING_CHARS", file, start, len(text))
        if start == len(text):
            raise self._unclosed()
        if opened.kind is not _STRING:
            raise stray_character(file, start)
        hint = 'Add the closing quote. For several lines, write "\\n" or use a heredoc.'
        raise self._error("A quoted string must end on the line where it starts", start, hint)

    def _start_sequence(self, start: int) -> Token:
        file, text = self._file, self._text
        strips = text.startswith("~", start + 2)
        self._position = start + 2 + strips
        interpolates = text[start] == "$"
        self._push(_INTERPOLATION if interpolates else _DIRECTIVE, start)
        return Token(
            "INTERP_START" if interpolates else "DIRECTIVE_START", file, start, self._position, strips
        )


_READERS: dict[str, Callable[[Lexer, int, int], Token | None]] = {
    "word": Lexer._word,
    "newline": Lexer._newline,
    "quote": Lexer._quote,
    "opener": Lexer._opener,
    "closer": Lexer._closer,
    "number": Lexer._number,
    "comment": Lexer._comment,
    "heredoc": Lexer._heredoc,
    "operator": Lexer._operator,
    "end": Lexer._end,
    "stray": Lexer._stray,
}
