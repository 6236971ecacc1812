"""Tells a secret that is written in the template from one that is given, where a text is made of both.

In `"Sup3rS3cret-${var.env}"` the secret is the written part. In `"${var.password}!"` it is not.
"""

import re
from base64 import b64decode

from policy_gate.terraform.explain.reading import Reader
from policy_gate.terraform.explain.routes import is_hidden, plain, value_at
from policy_gate.terraform.explain.sites import Hop
from policy_gate.terraform.explain.tracing import readings_behind
from policy_gate.terraform.secrets.masking import is_secret_name
from policy_gate.values.value import Unknown

_SHORTEST = 6
_NO_WORD = re.compile(r"""[\s"']|://""")  # a document, a sentence or an address
_VERB = re.compile(r"%[-+# .\d\[\]]*[a-z]")
_LIKE_A_PASSWORD = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[^/:]{8}")


def has_written_secret(start: Hop, reader: Reader, *, takes_secret: bool) -> bool:
    """Unless the argument takes a secret, the written part must itself look like a password."""
    value = plain(value_at(start.definition.value, start.route))
    pieces = value.pieces if type(value) is Unknown else (value,)
    text = "\0".join(piece for piece in pieces if isinstance(piece, str))
    is_open = type(value) is Unknown and not text  # such as either of two texts
    if _NO_WORD.search(text) or not (takes_secret if is_open else len(text) >= _SHORTEST):
        return False
    if not (takes_secret or _LIKE_A_PASSWORD.search(text)):
        return False
    written, is_plain = [], takes_secret and not is_open
    whole = {start}  # what may be taken instead of the text is no part of it
    for hop, reading in readings_behind([start], reader):
        definition = hop.definition
        if hop in whole:
            whole |= reading.whole_hops
        if reading.impure or (definition.origin != "template" and hop not in whole and _may_be_secret(hop)):
            return False
        is_plain &= definition.origin != "computed"
        if definition.origin == "template":
            texts = (getattr(literal, "value", None) for literal in reading.literals)
            written += [part for each in texts if isinstance(each, str) for part in _VERB.split(each)]
    return any(
        (is_open and not _NO_WORD.search(part)) or part.lower() in f"{text}\0{_decoded(text)}".lower()
        for part in written
        if (len(part) >= _SHORTEST and is_plain) or _LIKE_A_PASSWORD.search(part)
    )


def _decoded(text: str) -> str:
    try:
        decoded = b64decode(text, validate=True).decode()
    except ValueError:
        return ""
    return "" if _NO_WORD.search(decoded) else decoded


def _may_be_secret(hop: Hop) -> bool:
    definition = hop.definition
    names = [*definition.what.split("."), *(turn for turn in hop.route if isinstance(turn, str))]
    is_named = any(name.startswith("random_") for name in names) or is_secret_name(names[-1])
    return definition.secret or is_named or is_hidden(value_at(definition.value, hop.route))
