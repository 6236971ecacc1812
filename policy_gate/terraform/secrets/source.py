"""Finds where secrets are written in a file, by their names and by their text.

It scans the text and builds no tree: a line is most often shown because its file did not parse.
"""

import re
from collections.abc import Iterator

from policy_gate.model.credentials import credentials_in
from policy_gate.model.snapshot import TEMPLATE_SUFFIXES
from policy_gate.model.variables import VARIABLE_SUFFIXES
from policy_gate.source import SourceFile
from policy_gate.terraform.provider.profile import provider_names
from policy_gate.terraform.secrets.nature import condition_values, embedded_secrets, is_secret_name
from policy_gate.terraform.secrets.search import SecretSearch, Stretch

# `name =` anywhere; `"name":`; and `name:` or `name "` where an attribute or key would begin.
_ASSIGNMENT = (
    r"""(?m)(?<![\w-])([\w-]++)\\?["']?[ \t]*=(?![=>])\s{0,200}"""
    r"""|(?<![\w-])([\w-]++)\\?["']\s{0,40}:\s{0,40}"""
    r"""|(?:^|[{,])[ \t]*+([\w-]++)[ \t]*+(?::[ \t]*|(?=["']))"""
)
_TOKEN = r"""<<-?([^\W\d][\w-]*)[ \t]*\r?\n|"|/\*|#|//|[\[\](){},\n]"""
_STRING_TOKEN = r"""\\.|\$\$\{|%%\{|[$%]\{|["\n]"""
_PROVIDERS = (*provider_names(), "random", "tls")
_STEP = r"""(?:\.[\w*-]+|\[[\w.*"-]*\])"""
# A resource's attribute takes two steps. With one, `my_pass.word` may be a password that lacks its quotes.
_REFERENCE = (
    rf"(?:(?:var|local|module|data|ephemeral|each|self|(?:{'|'.join(_PROVIDERS)})_\w+){_STEP}+"
    rf"|[a-z0-9]+_[a-z0-9_]+{_STEP}+\.[a-z_]+)"
)
_HARMLESS = (
    rf"""true|false|null|""|{_REFERENCE}|"\$\{{{_REFERENCE}\}}"|"""
    r"""(?:(?:optional|list|set|map)\()*(?:string|number|bool|any)\)*"""
)
_PLAIN = rf"{_HARMLESS}|[\d.-]+"
_LONGEST_PLAIN = 200
_LONGEST_SIFTED = 8_000_000  # the words of a text take many times its memory
_NAMED_BLOCK = r"""\b(?:variable|output)[ \t]+"?([\w-]+)"?\s{0,40}(?=\{)|"([\w-]+)"\s{0,40}:\s{0,40}(?=\{)"""
_SENSITIVE_FLAG = r"""\bsensitive"?\s{0,40}[=:]\s{0,40}"?true"""
_DECLARATION_KEY = r"""\s*"(?:default|type|description|sensitive|value|validation|nullable)"\s*:"""
_JSON_SECTIONS = frozenset({"variable", "output", "resource", "data", "module", "provider", "locals"})
_HELD_VALUE = r"""\b(?:default|value)"?\s{0,40}[=:][ \t]*"""
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_PAIR_NAME = r"""(?i:name|(?:var_)?key)"?[ \t]*[=:][ \t]*"([\w.-]+)\""""
_PAIR_VALUE = r"""(?i:(?:var_)?value)"?[ \t]*[=:][ \t]*"""
_BETWEEN = rf"""(?:[\s,]{{1,200}}+"?\w++"?[ \t]*[=:][ \t]*(?:{_STRING}|[\w.]++)){{0,3}}?[\s,]{{1,200}}+"?"""
# Each ends where the value begins.
_PAIRS = (rf"\b{_PAIR_NAME}{_BETWEEN}{_PAIR_VALUE}", rf"\b{_PAIR_VALUE}(?={_STRING}{_BETWEEN}{_PAIR_NAME})")
_BEFORE_PROSE = r"""(?:description|error_message)"?\s*[=:]\s*$"""
_TEXT = r"""(?s)<<-?([^\W\d][\w-]*)[ \t]*\r?\n|"(?:[^"\\\n]|\\[^\n])*+"?"""
_COMMENT = r"(?:#|(?<![:/])//|/\*)[ \t]*+([^\r\n]++)"
_ADDRESS = r"""\bsource"?[ \t]*+[=:][ \t]*+"([^"\n]++)|\b((?:git|hg|s3|gcs|https?)::[^"\s]++)"""
_CODE_SUFFIXES = (*TEMPLATE_SUFFIXES, *VARIABLE_SUFFIXES, ".hcl", ".hcl.json")
_INTERPOLATION = r"(?<![$%])([$%])\{(?:[^{}\n]|\{[^{}\n]{0,200}+\}){0,200}+\}"
_FILLER = "qjxzjq"  # a plain word that no text holds
_SHORTEST_PIECE = 4


def is_code(file: SourceFile) -> bool:
    """Whether it is HCL, in either syntax, and not a script or data that the code reads."""
    return file.path.endswith(_CODE_SUFFIXES)


def is_reference(text: str) -> bool:
    return re.fullmatch(_REFERENCE, text) is not None


def secret_stretches(file: SourceFile, secret_variables: frozenset[str]) -> Iterator[Stretch]:
    """A scan is slow beside a search for one word, so each is made only if it could find something."""
    text = file.text
    has_secret_name = _may_name_a_secret(text, secret_variables)
    if has_secret_name:
        yield from _assigned(text, secret_variables, has_json_blocks=file.path.endswith(".tf.json"))
    if has_secret_name or "sensitive" in text:
        yield from _declared(text)
        yield from _following(text, r"(?<![\w-])sensitive\(")
    for pair in _PAIRS if "value" in text or "Value" in text else ():
        yield from _paired(text, pair)
    yield from _embedded(text)
    yield from _in_comments(text)
    yield from condition_values(text)
    if "source" in text or "::" in text:
        yield from _in_addresses(text)
    if not (is_code(file) or file.path.endswith(".json")):  # in those, every text is quoted
        yield from _in_bare_text(text)


def _may_name_a_secret(text: str, secret_variables: frozenset[str]) -> bool:
    if len(text) > _LONGEST_SIFTED:
        return True
    names = set(re.findall(r"[\w-]+", " ".join(set(text.split()))))
    return any(
        len(name) > _LONGEST_PLAIN or name in secret_variables or is_secret_name(name) for name in names
    )


def _assigned(text: str, secret_variables: frozenset[str], *, has_json_blocks: bool) -> Iterator[Stretch]:
    pattern, position = re.compile(_ASSIGNMENT), 0
    while match := pattern.search(text, position):
        name, position = match[match.lastindex or 0], match.end()
        if has_json_blocks and _opens_declaration(text, match):
            continue
        if name in secret_variables or is_secret_name(name):
            position = _expression_end(text, position)
            yield from _unless_harmless(text, match.end(), position)


def _opens_declaration(text: str, match: re.Match[str]) -> bool:
    """In JSON syntax, `"huaweicloud_csms_secret": {` and `"password": {"type": ...` open blocks."""
    if match[2] is None or not text.startswith("{", match.end()):
        return False
    is_type = match[2].startswith(tuple(f"{name}_" for name in (*provider_names(), "random")))
    return is_type or re.compile(_DECLARATION_KEY).match(text, match.end() + 1) is not None


def _declared(text: str) -> Iterator[Stretch]:
    """The defaults of sensitive or secret-named variables, and the values of such outputs."""
    pattern, position = re.compile(_NAMED_BLOCK), 0
    while match := pattern.search(text, position):
        position = match.end()
        if match[2] is not None and (
            match[2] in _JSON_SECTIONS or not re.compile(_DECLARATION_KEY).match(text, position + 1)
        ):
            continue
        position = _expression_end(text, position)
        is_flagged = re.compile(_SENSITIVE_FLAG).search(text, match.end(), position)
        if is_flagged or is_secret_name(match[1] or match[2]):
            yield from _following(text, _HELD_VALUE, match.end(), position)


def _following(text: str, opening: str, position: int = 0, end: int | None = None) -> Iterator[Stretch]:
    """The expression after each match of a pattern."""
    pattern = re.compile(opening)
    while match := pattern.search(text, position, len(text) if end is None else end):
        position = _expression_end(text, match.end(), ends_at_line=not match[0].endswith("("))
        yield from _unless_harmless(text, match.end(), position)


def _paired(text: str, pair: str) -> Iterator[Stretch]:
    pattern, position = re.compile(pair), 0
    while match := pattern.search(text, position):
        position = match.end()
        if is_secret_name(match[1]):
            position = _expression_end(text, position)
            yield from _unless_harmless(text, match.end(), position)


def _embedded(text: str) -> Iterator[Stretch]:
    """Whole strings and heredocs that hold credentials."""
    pattern, position = re.compile(_TEXT), 0
    while match := pattern.search(text, position):
        if match[1]:
            start, position = match.end(), _heredoc_end(text, match[1], match.end())
            content = text[start:position]
        else:
            start, position = match.span()
            content = match[0].strip('"').replace("\\n", "\n").replace('\\"', '"')
        if _written_secrets(content) and not re.search(_BEFORE_PROSE, text[max(start - 40, 0) : start]):
            yield from _unless_harmless(text, start, position)


def _in_comments(text: str) -> Iterator[Stretch]:
    """A line is shown with its comment, which may be `# old password: ...`."""
    for match in re.finditer(_COMMENT, text):
        offset = match.start(1)
        yield from ((offset + start, offset + end) for start, end in _in_bare_text(match[1]))


def _in_bare_text(text: str) -> list[Stretch]:
    secrets = _written_secrets(text)
    return SecretSearch(secrets).find(text) if secrets else []


def _written_secrets(text: str) -> set[str]:
    """`curl -u ${user}:Hunter2` is recognised only once a word stands for the interpolation."""
    filled = re.sub(_INTERPOLATION, lambda match: _FILLER if match[1] == "$" else "", text)
    found = embedded_secrets(filled) if filled != text else ()
    pieces = (piece for secret in found for piece in secret.split(_FILLER))
    return {*embedded_secrets(text), *(piece for piece in pieces if len(piece) >= _SHORTEST_PIECE)}


def _in_addresses(text: str) -> Iterator[Stretch]:
    for match in re.finditer(_ADDRESS, text):
        address, offset = match[match.lastindex or 0], match.start(match.lastindex or 0)
        yield from ((offset + start, offset + end) for start, end in credentials_in(address))


def _unless_harmless(text: str, start: int, end: int) -> Iterator[Stretch]:
    """A reference or a type tells the reader much, and is no secret. Quotes stay visible too."""
    written = text[start:end].rstrip()
    if not re.fullmatch(_HARMLESS, written):
        is_quoted = len(written) > 1 and written[0] == written[-1] == '"'
        yield start + is_quoted, start + len(written) - is_quoted


def _expression_end(text: str, position: int, *, ends_at_line: bool = True) -> int:
    """Where the expression that starts here ends; if it is broken, no sooner than it might."""
    start = position
    open_brackets: list[str] = []  # a quote stands for a string that is open
    tokens, string_tokens = re.compile(_TOKEN), re.compile(_STRING_TOKEN)
    while True:
        in_string = open_brackets[-1:] == ['"']
        match = (string_tokens if in_string else tokens).search(text, position)
        if match is None:
            return len(text)
        token, position = match[0], match.end()
        if token == "\n" and open_brackets == ['"']:
            return match.start()
        if in_string:
            _follow_string(token, open_brackets)
        elif match[1]:
            position = _heredoc_end(text, match[1], position)
        elif token in ("#", "//", "/*"):
            if not open_brackets and token != "/*" and text[match.start() - 1].isspace():
                return max(match.start(), start)
            position = _next(text, "*/" if token == "/*" else "\n", position)
        elif token in '"([{':
            open_brackets.append(token)
        elif not open_brackets:
            if (token == "\n") == ends_at_line or (token != "\n" and _is_whole(text, start, match.start())):
                return match.start()
        elif token in ")]}":
            open_brackets.pop()


def _is_whole(text: str, start: int, end: int) -> bool:
    """Whether a comma or bracket here follows an expression, and is not part of a badly quoted secret."""
    if text[max(start, end - 40) : end].rstrip().endswith(tuple('")]}')):
        return text[start] != "'"
    return end - start <= _LONGEST_PLAIN and bool(re.fullmatch(_PLAIN, text[start:end].rstrip()))


def _follow_string(token: str, open_brackets: list[str]) -> None:
    if token in ('"', "\n"):
        open_brackets.pop()
    elif token in ("${", "%{"):
        open_brackets.append("{")


def _next(text: str, wanted: str, position: int) -> int:
    end = text.find(wanted, position)
    return len(text) if end < 0 else end


def _heredoc_end(text: str, marker: str, position: int) -> int:
    while position < len(text):
        line_end = _next(text, "\n", position)
        if text[position:line_end].strip() == marker:
            return line_end
        position = line_end + 1
    return len(text)
