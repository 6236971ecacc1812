"""The Rego built-ins that guards commonly use, on known values.

OPA alone decides whether a rule fires. These only show that an unknown cannot matter, so wherever
Python and Go might disagree they raise ValueError, which means "cannot say".
"""

import base64
import json
import operator
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from policy_gate.model.stack import Json
from policy_gate.rego.reads.terms import PARSED, RegoSet

CANNOT_SAY = (ValueError, TypeError, LookupError, RecursionError)
COLLECTIONS = (list, dict, RegoSet)
ORDERINGS = {"lt": operator.lt, "lte": operator.le, "gt": operator.gt, "gte": operator.ge}

_TYPE_NAMES = {
    type(None): "null",
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
    RegoSet: "set",
}
_RANKS = {name: rank for rank, name in enumerate(dict.fromkeys(_TYPE_NAMES.values()))}
TYPE_TESTS = {f"is_{name}": {name} for name in _RANKS} | {"is_collection": {"array", "object", "set"}}
# With their arities. A call of one is kept only because it shows what a rule takes the arguments for.
UNFOLLOWED = {
    **dict.fromkeys(("object.subset", "json.filter", "json.remove", "regex.split"), 2),
    **dict.fromkeys(("glob.match", "substring"), 3),
    **dict.fromkeys(("intersection", "product", "sum"), 1),
}
_LONGEST_RANGE = 1000
_EXACT_DIGITS = 15


def type_name(value: Json) -> str:
    return _TYPE_NAMES.get(type(value), "number")  # the parser has a float of its own


def order(value: Json) -> tuple[Any, ...]:
    """A hashable key that is equal for equal values. Scalars sort by it as they do in Rego."""
    rank = _RANKS[type_name(value)]
    if isinstance(value, dict):
        return rank, tuple(sorted((key, order(item)) for key, item in value.items()))
    if isinstance(value, list):
        return rank, tuple(map(order, value))
    if isinstance(value, RegoSet):
        return rank, tuple(sorted(map(order, value)))
    return rank, 0 if value is None else value


def make_set(items: Iterable[Json]) -> RegoSet:
    distinct = {order(item): item for item in items}
    return RegoSet(distinct[key] for key in sorted(distinct))


def entries(collection: Json) -> list[tuple[Json, Json]]:
    if isinstance(collection, dict):
        return list(collection.items())
    if isinstance(collection, RegoSet):
        return [(item, item) for item in collection]
    return list(enumerate(collection)) if isinstance(collection, list) else []


def look_up(collection: Json, key: Json) -> list[Json]:
    """The value under the key, in a list that is empty if there is none."""
    if isinstance(collection, dict):
        return [collection[key]] if isinstance(key, str) and key in collection else []
    if isinstance(collection, RegoSet):
        return [key] if order(key) in map(order, collection) else []
    if isinstance(collection, list) and type_name(key) == "number" and key in range(len(collection)):
        return [collection[int(key)]]
    return []


def _typed(function: Callable[..., Json], *types: type | tuple[type, ...]) -> Callable[..., Json]:
    def checked(*arguments: Json) -> Json:
        for argument, expected in zip(arguments, types, strict=True):
            if type(argument) not in (expected if isinstance(expected, tuple) else (expected,)):
                raise ValueError
        return function(*arguments)

    return checked


def _ascii(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ValueError
    return text


def _filled(text: str) -> str:
    if not text:
        raise ValueError
    return text


def _ordering(compare: Callable[[Any, Any], bool]) -> Callable[[Json, Json], bool]:
    def ordered(left: Json, right: Json) -> bool:
        if isinstance(left, COLLECTIONS) and isinstance(right, COLLECTIONS):
            raise ValueError
        return compare(order(left), order(right))

    return ordered


def _to_number(value: Json) -> Json:
    if type(value) in (int, float):
        return value
    if isinstance(value, str) and re.fullmatch(r"-?(0|[1-9][0-9]{0,14})", value):
        return int(value)
    raise ValueError


def _minus(left: Json, right: Json) -> Json:
    if isinstance(left, RegoSet) and isinstance(right, RegoSet):
        removed = set(map(order, right))
        return RegoSet(item for item in left if order(item) not in removed)
    return _typed(operator.sub, int, int)(left, right)


def _sprintf(template: str, arguments: list[Json]) -> str:
    verbs = re.findall(r"%.?", template)
    for verb, argument in zip(verbs, arguments, strict=True):
        if (verb, type(argument)) not in {("%s", str), ("%v", str), ("%d", int), ("%v", int)}:
            raise ValueError
    return re.sub(r"%.", "%s", template) % tuple(arguments)


@lru_cache(maxsize=256)
def regex(pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error:
        raise ValueError from None


def _find_n(pattern: str, text: str, most: int) -> list[str]:
    found = [_filled(match.group()) for match in regex(pattern).finditer(text)]
    return found if most < 0 else found[:most]


def _sorted(items: Json) -> list[Json]:
    if any(isinstance(item, COLLECTIONS) for item in items):
        raise ValueError
    return sorted(items, key=order)


def _network(text: str) -> Any:
    import ipaddress

    if not re.fullmatch(r"[0-9.]+(/(0|[1-9][0-9]?))?", text):
        raise ValueError
    return ipaddress.IPv4Network(text, strict=False)


def _cidr_contains(outer: str, inner: str) -> bool:
    if "/" not in outer:
        raise ValueError
    return bool(_network(inner).subnet_of(_network(outer)))


def _object_get(base: Json, key: Json, fallback: Json) -> Json:
    for step in key if isinstance(key, list) else [key]:
        found = look_up(base, step)
        if not found:
            return fallback
        base = found[0]
    return base


def _range(first: int, last: int) -> list[int]:
    if not 0 <= last - first < _LONGEST_RANGE:
        raise ValueError
    return list(range(first, last + 1))


@lru_cache(maxsize=256)
def parse_json(text: str) -> Json:
    def number(written: str) -> float:
        if len(written) > _EXACT_DIGITS or not re.fullmatch(r"[-0-9.]+", written):
            raise ValueError
        return float(written)

    return json.loads(text, parse_constant=number, parse_float=number)


def under_lens(value: Json, lens: str) -> list[Json]:
    """What a known value is under one of `LENSES`, in a list that is empty if that is undefined."""
    if not isinstance(value, str) or (lens == PARSED and not value):
        return []
    return [parse_json(value) if lens == PARSED else value]


def _replace_matches(text: str, pattern: str, new: str) -> str:
    """Of Go's references to groups, only `${name}` is known here."""
    compiled, pieces = regex(pattern), re.split(r"\$\{(\w+)\}", new)
    if "$" in "".join(pieces) or not compiled.groupindex.keys() >= set(pieces[1::2]):
        raise ValueError

    def replacement(match: Any) -> str:
        _filled(match.group())
        return "".join((match.group(piece) or "") if at % 2 else piece for at, piece in enumerate(pieces))

    return str(compiled.sub(replacement, text))


def _from_base64(text: str) -> bytes:
    if not re.fullmatch(r"([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?", text):
        raise ValueError
    return base64.b64decode(text)


def _is_base64(text: str) -> bool:
    return not re.search(r"[^A-Za-z0-9+/=\r\n]", text) and _from_base64(text) is not None


def _strings(value: Json) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)


def _cannot_say(*_: Json) -> Json:
    raise ValueError


_STRINGS = (str, list, RegoSet)


class Builtin(NamedTuple):
    arity: int
    function: Callable[..., Json]


_TABLE: dict[str, tuple[int, Callable[..., Json]]] = {
    "equal": (2, lambda left, right: order(left) == order(right)),
    "neq": (2, lambda left, right: order(left) != order(right)),
    **{name: (2, _ordering(compare)) for name, compare in ORDERINGS.items()},
    **{name: (1, lambda value, names=names: type_name(value) in names) for name, names in TYPE_TESTS.items()},
    "type_name": (1, type_name),
    "internal.member_2": (2, lambda item, whole: any(order(item) == order(x) for _, x in entries(whole))),
    "count": (1, _typed(len, (str, *COLLECTIONS))),
    "plus": (2, _typed(operator.add, int, int)),
    "minus": (2, _minus),
    "mul": (2, _typed(operator.mul, int, int)),
    "or": (2, _typed(lambda left, right: make_set(left + right), RegoSet, RegoSet)),
    "and": (2, _typed(lambda left, right: _minus(left, _minus(left, right)), RegoSet, RegoSet)),
    "to_number": (1, _to_number),
    "numbers.range": (2, _typed(_range, int, int)),
    "lower": (1, _typed(lambda text: _ascii(text).lower(), str)),
    "upper": (1, _typed(lambda text: _ascii(text).upper(), str)),
    "trim_space": (1, _typed(lambda text: _ascii(text).strip(), str)),
    "trim": (2, _typed(str.strip, str, str)),
    "trim_left": (2, _typed(str.lstrip, str, str)),
    "trim_right": (2, _typed(str.rstrip, str, str)),
    "trim_prefix": (2, _typed(str.removeprefix, str, str)),
    "trim_suffix": (2, _typed(str.removesuffix, str, str)),
    "startswith": (2, _typed(str.startswith, str, str)),
    "endswith": (2, _typed(str.endswith, str, str)),
    "contains": (2, _typed(operator.contains, str, str)),
    "indexof": (2, _typed(lambda text, part: text.find(_filled(part)), str, str)),
    "split": (2, _typed(str.split, str, str)),
    "replace": (3, _typed(lambda text, old, new: text.replace(_filled(old), new), str, str, str)),
    "concat": (2, _typed(str.join, str, (list, RegoSet))),
    "sprintf": (2, _typed(_sprintf, str, list)),
    "strings.any_prefix_match": (
        2,
        _typed(lambda text, some: text.startswith(_strings(some)), str, _STRINGS),
    ),
    "strings.any_suffix_match": (2, _typed(lambda text, some: text.endswith(_strings(some)), str, _STRINGS)),
    "regex.match": (2, _typed(lambda pattern, text: regex(pattern).search(text) is not None, str, str)),
    "regex.find_n": (3, _typed(_find_n, str, str, int)),
    "regex.replace": (3, _typed(_replace_matches, str, str, str)),
    "base64.is_valid": (1, _typed(_is_base64, str)),
    "base64.decode": (1, _typed(lambda text: _from_base64(text).decode(), str)),
    "sort": (1, _typed(_sorted, (list, RegoSet))),
    "min": (1, _typed(lambda items: _sorted(items)[0], (list, RegoSet))),
    "max": (1, _typed(lambda items: _sorted(items)[-1], (list, RegoSet))),
    "net.cidr_contains": (2, _typed(_cidr_contains, str, str)),
    "net.cidr_is_valid": (1, _typed(lambda text: _network(text) is not None and "/" in text, str)),
    "json.unmarshal": (1, _typed(parse_json, str)),
    "json.is_valid": (1, _typed(lambda text: bool([parse_json(text)]), str)),
    "array.concat": (2, _typed(operator.add, list, list)),
    "object.keys": (1, _typed(make_set, dict)),
    "object.get": (3, lambda base, key, fallback: _object_get(_typed(dict, dict)(base), key, fallback)),
    **{name: (arity, _cannot_say) for name, arity in UNFOLLOWED.items()},
}
BUILTINS = {name: Builtin(*entry) for name, entry in _TABLE.items()}
