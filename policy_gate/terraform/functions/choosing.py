"""When the unknown result of a function no longer tells which of the things in its arguments it refers to."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from policy_gate.values.access import attribute_causes, of_one_part
from policy_gate.values.marks import SEVERAL, UNDETERMINED, WITH_TEXT, alterations
from policy_gate.values.value import Unknown, Value, unmark, with_marks

# All that goes into these comes out again.
_KEEPING = """
    base64encode chomp compact concat distinct flatten format formatlist indent join jsonencode lower
    nonsensitive reverse sensitive setunion sort split templatefile templatestring tolist tomap toset tostring
    trimspace upper values yamlencode
"""
_KEEPS_ALL = frozenset(_KEEPING.split())
_PICKS_ONE = frozenset({"coalesce", "coalescelist", "element", "lookup", "one"})
_MAY_DROP_ANY = frozenset({"matchkeys", "setintersection", "setsubtract", "slice"})
# These hand on each text as it is.
_PASSING = """
    chunklist compact concat distinct ephemeralasnull flatten merge nonsensitive reverse sensitive setunion
    sort tolist tomap toset tostring try values zipmap
"""
_ALTERS_NONE = _PICKS_ONE | frozenset(_PASSING.split())
_LIST_FORMAT = re.compile(r"%[sv](, *%[sv])*")
_ID_OR_SEPARATOR = re.compile(r"[0-9a-f-]{32,36}|[,; ]+")


def with_doubt(name: str, arguments: Sequence[Value], result: Value) -> Value:
    if name in _MAY_DROP_ANY:
        return with_marks(result, frozenset({UNDETERMINED}))
    if _may_alter(name, arguments):
        result = with_marks(result, alterations(unmark(result)[1]))
    gathered = [each for each in arguments if name == "format" or type(unmark(each)[0]) is not str]
    if _mixes_in_text(arguments if name in _PICKS_ONE else gathered, result):
        result = with_marks(result, frozenset({WITH_TEXT}))
    if name in _PICKS_ONE:
        is_from_unknown = name in ("element", "lookup") and type(unmark(arguments[0])[0]) is Unknown
        return of_one_part(result) if is_from_unknown else result
    if len(list(islice(_candidates(gathered), 2))) > 1:
        result = with_marks(result, frozenset({SEVERAL}))
    plain = unmark(result)[0]
    may_drop_one = name not in _KEEPS_ALL and type(plain) is Unknown and len(attribute_causes(plain)) > 1
    return of_one_part(result) if may_drop_one else result


def _may_alter(name: str, arguments: Sequence[Value]) -> bool:
    """A list of texts with commas between them still holds each."""
    first = unmark(arguments[0])[0] if arguments else None
    if name in ("join", "split") and type(first) is str:
        return first.strip() != ","
    if name == "format" and type(first) is str:
        return not _LIST_FORMAT.fullmatch(first)
    return name not in _ALTERS_NONE


def _mixes_in_text(arguments: Sequence[Value], result: Value) -> bool:
    plain = unmark(result)[0]
    if type(plain) is not Unknown or not attribute_causes(plain):
        return False
    return any(type(each) is str and not _ID_OR_SEPARATOR.fullmatch(each) for each in _candidates(arguments))


def _candidates(values: Sequence[Value]) -> Iterator[object]:
    """The unknowns and the texts within the values."""
    for value in values:
        plain = unmark(value)[0]
        if isinstance(plain, tuple | dict):
            yield from _candidates(tuple(plain.values()) if isinstance(plain, dict) else plain)
        elif type(plain) is Unknown:
            yield from plain.pieces or (plain,)
        elif type(plain) is str and plain:
            yield plain
