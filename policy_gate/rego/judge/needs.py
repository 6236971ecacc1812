"""What each body of a rule must be able to see for its answer to mean anything.

    some bucket in input.resources.bucket
    not bucket.values.encryption
    tf.referrers(bucket, "policy", "bucket") == []

is about buckets. It needs their `encryption`, and the `bucket` of policies.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile

from policy_gate.model.needs import BodyNeeds, Need, TypeName
from policy_gate.rego.reads.builtins import UNFOLLOWED
from policy_gate.rego.reads.places import reported_keys
from policy_gate.rego.reads.readset import Read, ReadSet, Row
from policy_gate.rego.reads.shape import TYPED_SECTIONS
from policy_gate.rego.reads.state import Depth
from policy_gate.rego.reads.terms import LENSES

_ANYTHING = Need(TypeName("", None), (), is_whole=True)


@lru_cache(maxsize=1024)
def needs_of(reads: ReadSet) -> tuple[BodyNeeds, ...]:
    bodies: dict[tuple[int, ...], list[Read]] = defaultdict(list)
    for read in reads.reads:
        bodies[read.guards[:1]].append(read)
    compared = _compared(reads.rows, "attribute")
    return tuple({_body(body, reads, compared): None for body in bodies.values()})


def _body(body: Sequence[Read], reads: ReadSet, compared: dict[int, set[str]]) -> BodyNeeds:
    rows = reads.rows
    entities = [read for read in body if len(read.pattern) > 2 and read.pattern[0] in TYPED_SECTIONS]
    own = [read for read in entities if read.linked_from is None]
    outermost = min((len(read.guards) for read in own), default=0)
    loops = {_type_of(read) for read in own if len(read.guards) == outermost}
    heads = {reported_keys(rows, read.head) for read in body}
    reported = [read for read in entities if read.keys[:3] in heads]
    subjects = {_type_of(read) for read in reported if read.pattern[1] or read.linked_from is None}
    if reported and not subjects:  # it reports on the other end of a link, whose type it may test
        tested = [name for read in reported for name in _compared(rows, "type").get(read.keys[2], [None])]
        subjects = {TypeName("resources", name) for name in tested}
    needs = {need for read in body for need in _needs(read, compared)}
    return BodyNeeds(frozenset(loops), frozenset(subjects or loops), frozenset(needs))


def _type_of(read: Read) -> TypeName:
    section, name = read.pattern[:2]
    return TypeName(str(section), None if name is None else str(name))


def _needs(read: Read, compared: dict[int, set[str]]) -> Iterator[Need]:
    pattern = tuple(takewhile(lambda key: key not in LENSES, read.pattern))
    is_whole = read.depth is Depth.FULL
    if pattern[:1] in (("context",), ("variables",), ("modules",)):  # the same for every provider
        return
    if not pattern or pattern[0] not in TYPED_SECTIONS or (is_whole and len(pattern) < 3):
        yield _ANYTHING
        return
    if len(pattern) < 2:
        return
    type, is_linked = _type_of(read), read.linked_from is not None
    if type.name is not None:
        yield Need(type)
    match pattern[3:]:
        case ("values" | "origins", *path) if path or is_whole:
            yield Need(type, tuple(path), is_whole, is_linked)
        case ("refs", str(attribute), *_):
            yield Need(type, tuple(attribute.split(".")), is_linked=is_linked)
        case ("referrers", str(referrer), *rest):
            yield Need(TypeName("resources", referrer))
            for attribute in compared.get(read.keys[5], ()) if rest else ():
                yield Need(TypeName("resources", referrer), tuple(attribute.split(".")), is_linked=True)
        case (None, *_):
            yield Need(type, (), True, is_linked)
        case () if is_whole:
            yield Need(type, (), True, is_linked)


def _compared(rows: Sequence[Row], field: str) -> dict[int, set[str]]:
    """The texts that a field of an item is compared with, by the key under which the item was found."""
    found: dict[int, set[str]] = defaultdict(set)
    for row in rows:
        arguments = (
            [rows[one] for one in row.arguments] if row.op == "call" and row.value not in UNFOLLOWED else []
        )
        constants = [one.value for one in arguments if one.op == "const"]
        texts = [text for one in constants for text in (one if isinstance(one, list | tuple) else [one])]
        for read in arguments:
            if read.op == "get" and rows[read.arguments[1]].is_constant(field):
                item = rows[read.arguments[0]]
                if item.op == "get":
                    found[item.arguments[1]].update(text for text in texts if isinstance(text, str))
    return found
