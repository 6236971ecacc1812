"""Keeps an error from quoting what its own source line hides.

`password = Hunter2` reads as a reference, so the error would name the password.
That of `password = file("Hunter2")` would quote it as a path.
"""

import re
from collections.abc import Sequence

from policy_gate.diagnostics import TemplateError
from policy_gate.model.stack import MASK
from policy_gate.source import Span
from policy_gate.terraform.secrets.source import is_reference
from policy_gate.values.text import nfc

_NAME = r"[\w-]++(?:(?:\.|::)[\w-]++)*+"
# A message quotes a plain name, and writes a dotted one as it is.
_MENTION = re.compile(rf'(?<="){_NAME}(?=")|(?<![\w-])[\w-]++\.{_NAME}')
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?')
_INTERPOLATION = re.compile(r"[$%]\{([^}]*+)")
_QUOTED = re.compile(r'"([^"]*+)"')
_SYMBOL = re.compile(r"[^\w\s]{0,2}")
_FILE_NAME = re.compile(r"[\w./~-]*\.(?:txt|pem|key|crt|pub|json|ya?ml|(?:tf)?tpl|sh)|[\w./~-]*/id_[a-z]+\d*")
_KEYWORDS = frozenset({"var", "local", "module", "data", "each", "count", "self", "path", "terraform"})


def without_hidden_names(error: TemplateError, hidden: Sequence[Span]) -> TemplateError:
    """`hidden` are the secret stretches that the error's span touches."""
    if error.span is None or not hidden:
        return error
    code = _code(error.span)
    names = (_words(code) & _words(" ".join(span.text for span in hidden))) - _KEYWORDS
    # In code that Terragrunt generates, the name may be the value of an interpolation.
    file, start, _ = error.span
    is_interpolated = "${" in code or file.text[:start].rstrip().endswith("${")
    is_generated = is_interpolated and file.path.endswith((".hcl", ".hcl.json"))

    def masked(mention: re.Match[str]) -> str:
        is_hidden = not is_reference(mention[0]) and (is_generated or _words(mention[0]) <= names)
        return MASK if is_hidden else mention[0]

    message = _MENTION.sub(masked, error.message)
    if message == error.message:
        return error
    # A suggestion would tell what the name is like.
    return error.replaced(
        message=message, hint='If this is text, put it in quotes, and write "${" in it as "$${".'
    )


def quoted_value(message: str, span: Span) -> str:
    """What an error at `span` quotes, unless that is only its own code or a file's name."""
    names = _words(_code(span))

    def is_harmless(text: str) -> bool:
        is_name = re.fullmatch(_NAME, text) and _words(text) <= names
        return bool(is_name or _SYMBOL.fullmatch(text) or _FILE_NAME.fullmatch(text))

    quoted = _QUOTED.findall(message)
    if len(quoted) * 2 == message.count('"') and all(map(is_harmless, quoted)):
        return ""
    return message.partition('"')[2].rpartition('"')[0]  # a value may have quotes of its own


def _code(span: Span) -> str:
    return _STRING.sub(lambda string: " ".join(_INTERPOLATION.findall(string[0])), span.text)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w-]+", nfc(text)))
