"""The text of strings, heredocs and templates, and how it joins what is between into one expression."""

import re
from dataclasses import dataclass, field
from typing import Final

from policy_gate.diagnostics import ParseError
from policy_gate.hcl.syntax import Conditional, Expression, For, Literal, Parentheses, Template, TemplateFor
from policy_gate.hcl.tokens import Token
from policy_gate.source import SourceFile, Span
from policy_gate.values.text import nfc

# The value of a template's opening token
QUOTED: Final = "quoted"
UNQUOTED: Final = "unquoted"
FLUSH: Final = "flush"  # <<-

# Go's unicode.IsSpace. Python's own idea of a space takes in U+001C to U+001F as well.
_SPACES = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_ESCAPES = {"\\n": "\n", "\\r": "\r", "\\t": "\t", '\\"': '"', "\\\\": "\\", "$${": "${", "%%{": "%{"}
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)|\$\$\{|%%\{")
_ONE_SPACE_AND_BREAK = re.compile(r"[ \t\v\f\r]\r?\n")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")

# The repeats are bounded because each costs the matcher memory.
_match_quoted = re.compile(r'(?:[^"\\$%\r\n]++|\\[^\r\n]|\$\$\{|%%\{|[$%](?!\{)){1,4096}').match
_match_unquoted = re.compile(r"(?:[^$%\r\n]++|\$\$\{|%%\{|[$%](?!\{)){0,4096}(?:\r?\n)?").match


def end_of_quoted_text(text: str, position: int) -> int:
    while piece := _match_quoted(text, position):
        position = piece.end()
    return position


def end_of_lines(text: str, position: int, marker: str) -> tuple[int, int]:
    """Where unquoted text ends, and where the heredoc's closing marker does if that is what ends it."""
    while (piece := _match_unquoted(text, position)) and (end := piece.end()) > position:
        whole_line = text[position - 1] == "\n" and (text[end - 1] == "\n" or end == len(text))
        if marker and whole_line and piece[0].strip(_SPACES) == marker:
            return position, position + len(piece[0].rstrip("\r\n"))
        position = end
    return position, position


@dataclass(slots=True)
class Sequence:
    """A `${ }`, whose keyword is empty, or a `%{ }`."""

    keyword: str
    start: int
    end: int
    strips_before: bool
    strips_after: bool
    expression: Expression | None = None
    names: tuple[str, ...] = ()


@dataclass(slots=True)
class _Text:
    start: int
    end: int
    value: str


@dataclass(slots=True)
class _Branch:
    """The parts so far of a directive that is still open."""

    opener: Sequence
    parts: list[Expression] = field(default_factory=list)
    before_else: Template | None = None


def assemble(opening: Token, contents: list[Token | Sequence], closing: Token) -> Expression:
    file, start, end = opening.file, opening.start, closing.end
    pieces = [part if isinstance(part, Sequence) else _decode(part, opening.value) for part in contents]
    if opening.value is FLUSH or any(
        type(part) is Sequence and (part.strips_before or part.strips_after) for part in pieces
    ):
        pieces = _trim(pieces, opening.value)
    if not pieces:
        return Literal(file, start, end, "")
    if len(pieces) == 1:
        only = pieces[0]
        if isinstance(only, _Text):
            return Literal(file, start, end, nfc(only.value))
        if not only.keyword and only.expression:
            return Parentheses(file, start, end, only.expression)
    return Template(file, start, end, _nest(file, pieces))


def _decode(token: Token, style: str) -> _Text:
    raw = token.file.text[token.start : token.end]

    def replace(escape: re.Match[str]) -> str:
        if escape[0] in _ESCAPES:
            return _ESCAPES[escape[0]]
        span = Span(token.file, token.start + escape.start(), token.start + escape.end())
        if len(escape[0]) == 2:
            hint = r"The escapes are \n, \r, \t, \", \\, \uNNNN and \UNNNNNNNN. For a backslash, write two."
            raise ParseError("A string has an escape sequence that does not exist", span, hint)
        code = int(escape[0][2:], 16)
        if 0xD800 <= code <= 0xDFFF or code > 0x10FFFF:
            raise ParseError("An escape sequence names no Unicode character", span)
        return chr(code)

    if style is QUOTED and "\\" in raw:
        return _Text(token.start, token.end, _ESCAPE.sub(replace, raw))
    return _Text(token.start, token.end, raw.replace("$${", "${").replace("%%{", "%{"))


def _trim(pieces: list[_Text | Sequence], style: str) -> list[_Text | Sequence]:
    """Apply `~` and `<<-`. As in Terraform, `~` reaches no further than one line of the source."""
    lines = {
        index: [piece.value] if style is QUOTED else _LINE.findall(piece.value)
        for index, piece in enumerate(pieces)
        if isinstance(piece, _Text)
    }
    for index, piece in enumerate(pieces):
        if isinstance(piece, Sequence):
            if piece.strips_before and (before := lines.get(index - 1)):
                before[-1] = _strip_end(before[-1], style)
            if piece.strips_after and (after := lines.get(index + 1)):
                after[0] = after[0].lstrip(_SPACES)
    if style is FLUSH:
        _dedent([lines.get(index) for index in range(len(pieces))])
    return [
        _Text(piece.start, piece.end, "".join(lines[index])) if index in lines else piece
        for index, piece in enumerate(pieces)
    ]


def _strip_end(line: str, style: str) -> str:
    """In a heredoc or file, Terraform spares a lone space between a `$` or `%` and the line's end."""
    kept = line.rstrip(_SPACES)
    spared = (
        style is not QUOTED and kept.endswith(("$", "%")) and _ONE_SPACE_AND_BREAK.fullmatch(line, len(kept))
    )
    return line[: len(kept) + 1] if spared else kept


def _dedent(pieces: list[list[str] | None]) -> None:
    """Take the least indent off every line that is not blank. `None` stands for a sequence."""
    indented: list[tuple[list[str], int, int]] = []
    starts_line = True
    for lines in pieces:
        if lines is None:
            if starts_line:
                return
            continue
        for index, line in enumerate(lines):
            rest, ends_line = line.lstrip(_SPACES), line.endswith("\n")
            if starts_line and (rest or not ends_line):
                indented.append((lines, index, len(line) - len(rest)))
            starts_line = ends_line
    least = min((indent for _, _, indent in indented), default=0)
    for lines, index, _ in indented:
        lines[index] = lines[index][least:]


def _nest(file: SourceFile, pieces: list[_Text | Sequence]) -> list[Expression]:
    parts: list[Expression] = []
    branches: list[_Branch] = []
    current = parts
    for piece in pieces:
        if isinstance(piece, _Text):
            current.append(Literal(file, piece.start, piece.end, nfc(piece.value)))
        elif not piece.keyword and piece.expression:
            current.append(piece.expression)
        elif piece.keyword in ("if", "for"):
            branches.append(_Branch(piece))
            current = branches[-1].parts
        else:
            finished = _close(file, branches, piece)
            current = branches[-1].parts if branches else parts
            if finished:
                current.append(finished)
    if branches:
        opener = branches[-1].opener
        message = f"This %{{ {opener.keyword} }} has no %{{ end{opener.keyword} }}"
        raise ParseError(message, Span(file, opener.start, opener.end))
    return parts


def _close(file: SourceFile, branches: list[_Branch], closer: Sequence) -> Expression | None:
    """End the innermost branch. After `%{ else }` there is no expression yet."""
    needed, span = "for" if closer.keyword == "endfor" else "if", Span(file, closer.start, closer.end)
    if not branches or branches[-1].opener.keyword != needed:
        raise ParseError(f"This %{{ {closer.keyword} }} belongs to no open %{{ {needed} }}", span)
    branch = branches[-1]
    opener = branch.opener
    assert opener.expression
    body = Template(file, branch.parts[0].start if branch.parts else closer.start, closer.start, branch.parts)
    if closer.keyword == "else":
        if branch.before_else:
            raise ParseError("An %{ if } can have only one %{ else }", span)
        branch.before_else, branch.parts = body, []
        return None
    branches.pop()
    place = (file, opener.start, closer.end)
    if needed == "for":
        key_name = opener.names[0] if len(opener.names) == 2 else None
        loop = For(*place, key_name, opener.names[-1], opener.expression, None, body, None, False)
        return TemplateFor(*place, loop)
    if branch.before_else:
        return Conditional(*place, opener.expression, branch.before_else, body)
    return Conditional(*place, opener.expression, body, Template(file, closer.start, closer.start, []))
