"""What a recipe holds of a known value or a file: its content without its layout, and no secret in public."""

import json
import re
from collections.abc import Callable, Mapping

from policy_gate.model.stack import MASK, Json
from policy_gate.terraform.explain.routes import is_hidden, plain
from policy_gate.terraform.explain.sites import Definition, Hop
from policy_gate.terraform.literals import as_hcl
from policy_gate.terraform.secrets.nature import embedded_secrets, is_secret_name, secret_paths
from policy_gate.values.value import Value

_SETTING = re.compile(r"\d{1,3}(\.\d{1,3}){3}/\d\d?|[\da-f:]*::/\d{1,3}|private|public-read(-write)?")


def counted(value: Value, *, is_secret: bool = False) -> Hop:
    """Makes a known value part of a recipe. A secret one is in the full digest alone."""
    return Hop(Definition("", None, value, secret=is_secret), ())


def contents(files: Mapping[str, bytes], *, is_secret: bool = False) -> list[Hop]:
    """Likewise for files that another program reads. A lone line cannot be told from a password."""
    hops = []
    for name, data in sorted(files.items()):
        try:
            text = data.decode()
        except UnicodeDecodeError:
            text = data.hex()
        is_bare = "\n" not in text.strip() and not is_json(text)
        is_named = any(map(is_secret_name, re.split(r"[/.]", name)))
        hops.append(counted(text, is_secret=is_secret or is_bare or is_named))
    return hops


def is_setting(value: Value) -> bool:
    """Plainly no secret, whatever it is called. A port is not among these, since it looks like a PIN."""
    if isinstance(value, tuple):
        return all(map(is_setting, value))
    return isinstance(value, bool) or (isinstance(value, str) and bool(_SETTING.fullmatch(value)))


def without_secrets(value: Value, mask: Callable[[str], str]) -> Json:
    if is_hidden(value):
        return MASK
    items = plain(value)
    if isinstance(items, dict):
        secret = secret_keys(items)
        return sorted(
            [masked(key, mask), MASK if key in secret else without_secrets(item, mask)]
            for key, item in items.items()
        )
    if isinstance(items, tuple):
        return [without_secrets(item, mask) for item in items]
    return masked(items if isinstance(items, str) else as_hcl(items), mask)


def masked(text: str, mask: Callable[[str], str]) -> str:
    for secret in sorted(embedded_secrets(text), key=len, reverse=True):
        if secret not in text and not is_json(text):  # it is encoded
            return MASK
        text = text.replace(secret, MASK).replace(json.dumps(secret)[1:-1], MASK)
    return compact(mask(text))


def secret_keys(items: Value) -> set[str | int]:
    """The keys of an object that name a secret, or the value of a pair that does."""
    if not isinstance(items, dict):
        return set()
    texts = {key: text if isinstance(text := plain(item), str) else "?" for key, item in items.items()}
    return {path[0] for path in secret_paths(texts, set(texts.values()))}


def as_json(value: Value) -> Json:
    items = plain(value)
    if isinstance(items, dict):
        return {key: as_json(item) for key, item in items.items()}
    if isinstance(items, tuple):
        return [as_json(item) for item in items]
    return compact(items) if isinstance(items, str) else as_hcl(items)


def is_json(text: str) -> bool:
    try:
        return text.lstrip().startswith(("{", "[")) and json.loads(text) is not None
    except (ValueError, RecursionError):
        return False


def compact(text: str) -> str:
    """Without what only lays it out."""
    return re.sub(r'("(?:[^"\\]|\\.)*+")|\s+', r"\1", text) if is_json(text) else text.replace("\r\n", "\n")
