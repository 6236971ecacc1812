"""Digests and identifiers."""

import base64
import hashlib
import re

from policy_gate.diagnostics import TemplateError
from policy_gate.values.function import INTEGER, TEXT, Function, NoExactAnswerError, function
from policy_gate.values.types import STRING

_NAMESPACES = {
    name: f"6ba7b81{digit}-9dad-11d1-80b4-00c04fd430c8"
    for name, digit in {"dns": 0, "url": 1, "oid": 2, "x500": 4}.items()
}
_DASHED = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_UUID = re.compile(f"(?:urn:uuid:)?({_DASHED})|[ -~]({_DASHED})[ -~]|([0-9a-f]{{32}})")


def digest(name: str, data: bytes) -> str:
    """The name is an algorithm's, after "base64" if the result is to be in Base64 and not hexadecimal."""
    raw = hashlib.new(name.removeprefix("base64"), data, usedforsecurity=False).digest()
    return base64.b64encode(raw).decode() if name.startswith("base64") else raw.hex()


def _hasher(name: str) -> Function:
    return function(TEXT, returns=STRING, name=name)(lambda text: digest(name, text.encode()))


base64sha256 = _hasher("base64sha256")
base64sha512 = _hasher("base64sha512")
md5 = _hasher("md5")
sha1 = _hasher("sha1")
sha256 = _hasher("sha256")
sha512 = _hasher("sha512")


@function(TEXT, TEXT, returns=STRING)
def uuidv5(namespace: str, name: str) -> str:
    from uuid import UUID, uuid5

    found = _UUID.fullmatch(_NAMESPACES.get(namespace, namespace).lower())
    if found is None:
        raise TemplateError('The namespace must be "dns", "url", "oid", "x500" or a UUID')
    return str(uuid5(UUID(found[1] or found[2] or found[3]), name))


@function(returns=STRING)
def uuid() -> str:
    raise NoExactAnswerError


@function(TEXT, rest=INTEGER, returns=STRING)
def bcrypt(_password: str, *_cost: int) -> str:
    raise NoExactAnswerError
