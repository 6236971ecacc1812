"""Which functions give a result that is set, although it is unknown. Any other's may be null or empty."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from policy_gate.values.presence import presence_as, presence_of
from policy_gate.values.types import ANY
from policy_gate.values.value import Presence, Unknown, Value, unmark, with_marks

_ALWAYS = """
    abspath base64gzip base64sha256 base64sha512 basename bcrypt cidrhost cidrnetmask cidrsubnet coalescelist
    dirname filebase64sha256 filebase64sha512 filemd5 filesha1 filesha256 filesha512 jsonencode md5
    plantimestamp sha1 sha256 sha512 split timeadd timestamp uuid uuidv5 yamlencode
    abs alltrue anytrue ceil floor index length log max min parseint pow signum sum
"""
_AS_THE_FIRST = """
    base64decode base64encode distinct file filebase64 formatdate keys lower reverse sort strrev
    textencodebase64 title tobool tolist tomap tonumber toset tostring upper urlencode values
"""


def _as_the_first(arguments: Sequence[Value]) -> Presence:
    return presence_as(arguments[0], ANY)


def _trimmed(arguments: Sequence[Value]) -> Presence:
    """A text that is merely set may be nothing but white space, as a heredoc around an empty value is."""
    text = unmark(arguments[0])[0]
    if (presence := presence_of(text)) is not Presence.SET or type(text) is not Unknown:
        return presence
    pieces = (text.prefix, *text.pieces)
    has_word = any(each.strip() if isinstance(each, str) else each.kind == "assigned" for each in pieces)
    return Presence.SET if has_word else Presence.NOT_NULL


def _gathered(arguments: Sequence[Value]) -> Presence:
    """The result holds the items of every argument."""
    presences = [presence_as(argument, ANY) for argument in arguments]
    return max(min(presences), min(max(presences), Presence.SET))


def _coalesced(arguments: Sequence[Value]) -> Presence:
    """It passes over null and "", but not over an empty collection."""
    has_text = any(type(unmark(argument)[0]) is str for argument in arguments)
    are_set = min(map(presence_of, arguments)) >= Presence.SET or presence_of(arguments[-1]) >= Presence.SET
    is_collection = any(isinstance(unmark(argument)[0], tuple | dict) for argument in arguments)
    if is_collection:
        return min(presence_as(argument, ANY) for argument in arguments)
    return Presence.SET if has_text or are_set else Presence.NOT_NULL


def _joined(arguments: Sequence[Value]) -> Presence:
    """Set if some item is. A list that is merely set may hold nothing but ""."""
    for items in (unmark(argument)[0] for argument in arguments[1:]):
        if isinstance(items, tuple) and any(presence_of(item) >= Presence.SET for item in items):
            return Presence.SET
        if presence_of(items) is Presence.SUPPLIED:
            return Presence.SET
    return Presence.NOT_NULL


def _looked_up(arguments: Sequence[Value]) -> Presence:
    is_supplied = presence_as(arguments[0], ANY) is Presence.SUPPLIED
    found = Presence.SUPPLIED if is_supplied else Presence.MAYBE_NULL
    return min([found, *(presence_as(default, ANY) for default in arguments[2:])])


_RULES: dict[str, Callable[[Sequence[Value]], Presence]] = {
    **dict.fromkeys(_ALWAYS.split(), lambda arguments: Presence.SET),
    **dict.fromkeys(_AS_THE_FIRST.split(), _as_the_first),
    **dict.fromkeys(("concat", "setunion"), _gathered),
    **dict.fromkeys(("element", "lookup"), _looked_up),
    **dict.fromkeys(("chomp", "trimspace"), _trimmed),
    "coalesce": _coalesced,
    "join": _joined,
}


def with_presence(name: str, arguments: Sequence[Value], result: Value) -> Value:
    plain, marks = unmark(result)
    if type(plain) is not Unknown or name not in _RULES:
        return result
    return with_marks(replace(plain, presence=max(plain.presence, _RULES[name](arguments))), marks)
