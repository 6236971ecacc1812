"""How syntax errors are worded. They name kinds of things, never the text, which could be a secret."""

from policy_gate.diagnostics import ParseError
from policy_gate.hcl.tokens import Token
from policy_gate.source import SourceFile, Span

_DESCRIPTIONS = {
    "$END": "the end of the text",
    "LINE_END": "the end of the line",
    "NAME": "a name",
    "KEY": "an argument",
    "HEADER": "a block",
    "PLAIN_LINES": "an argument or a block",
    "PLAIN_ITEMS": "a key",
    "TERM": "a value",
    "INT_LITERAL": "a number",
    "DBLQUOTE": "a string",
    "STRING_CHARS": "text",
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
}
_WRAP = "To continue an expression on another line, put parentheses around it."
_STRAY_HINTS = {
    "'": "Strings take double quotes.",
    "`": "For a string of several lines, use a heredoc: <<EOT.",
    ";": "Put each argument on its own line.",
    "&": 'The operator is "&&".',
    "|": 'The operator is "||".',
    "$": '"${" has a meaning only inside a string. Here, write the expression alone.',
    "\\": 'Quotes inside "${ }" need no backslash, and no backslash continues a line.',
    "\r": "Lines must end with LF or CRLF.",
}


def stray_character(file: SourceFile, start: int) -> ParseError:
    span, character = Span(file, start, start + 1), file.text[start]
    if file.text.startswith("/*", start):
        return ParseError("The comment that starts here is never closed", span, 'Add the closing "*/".')
    if file.text.startswith("<<", start):
        hint = "Write <<EOT or <<-EOT with nothing after it, not even a space."
        return ParseError("A heredoc's marker must be a name that ends its line", span, hint)
    if not character.isascii():
        hint = "Outside strings, the quotes, punctuation and spaces must be the ASCII ones."
        return ParseError(f"The character U+{ord(character):04X} is not allowed here", span, hint)
    shown = f'"{character}"' if character.isprintable() else f"U+{ord(character):04X}"
    return ParseError(f"The character {shown} is not allowed here", span, _STRAY_HINTS.get(character))


def unexpected_token(token: Token, expected: set[str]) -> ParseError:
    found = _DESCRIPTIONS.get(token.type) or f'"{token.span.text}"'
    if token.type == "LINE_END" and token.file.text.startswith("}", token.start):
        found = '"}"'  # of a one-line block
    wanted, hint = _wanted(expected, token.type)
    return ParseError(f"Expected {wanted}, but found {found}", token.span, hint)


def _wanted(expected: set[str], found: str) -> tuple[str, str | None]:
    ends_line = found == "LINE_END"
    if "ENDFOR" in expected and "NAME" not in expected:
        return '"if", "else", "endif", "for" or "endfor"', None
    if "TERM" in expected:
        wanted = "a key" if "PLAIN_ITEMS" in expected else "a value"
        return wanted, _WRAP if ends_line or ("PLAIN_ITEMS" in expected and found in _OPERATORS) else None
    if "HEADER" in expected:
        return "an argument or a block", _WRAP if found in _OPERATORS else None
    if "LBRACE" in expected:
        hint = 'A block\'s "{" must be on the line of its name.' if ends_line else None
        return '"=", a label or "{"' if "EQ" in expected else 'a label or "{"', hint
    if "NAME" in expected:
        return "a name", 'To use "for" as a key, put it in quotes.' if found == "EQ" else None
    wanted = " or ".join(shown for name, shown in _SEPARATORS.items() if name in expected)
    wanted = wanted or "the end of the text"
    if "LINE_END" in expected and "COMMA" not in expected and found in ("COMMA", "NAME"):
        return wanted, "Each argument and block goes on its own line, with no comma."
    return wanted, _WRAP if ends_line and "COLON" in expected and "EQ" not in expected else None
