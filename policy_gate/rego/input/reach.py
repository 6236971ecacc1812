"""Which reads depend on a gap. That rests only on the gap's outline, so alike gaps share one answer."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple, Self

from policy_gate.model.stack import AttributePath, Json
from policy_gate.rego.input.links import Gap
from policy_gate.rego.input.patterns import Cursor, Reader
from policy_gate.rego.input.uncertain import Wording
from policy_gate.rego.reads.readset import Read
from policy_gate.rego.reads.shape import CONFTEST_VIEWS, FIELD_AT, Pattern
from policy_gate.rego.reads.state import Depth
from policy_gate.rego.reads.terms import LENSES, SPELT

_BY_TYPE = ("resource", "data")  # of conftest's views
_MEMBERSHIPS = ("instance", "link", "name", "linked_instance")


class Outline(NamedTuple):
    """A gap, without what tells one resource from another."""

    kind: str
    path: Pattern  # with None for each key that is no lens, and that no read names
    place: Cursor
    holders: tuple[Cursor, ...]  # the collections that may be there only for its sake
    flag: Cursor | None  # its place in `after_unknown`, if a plan would flag it whatever the user gave
    is_set: bool
    is_defined: bool
    known_keys: frozenset[str] | None  # of an object that has further attributes
    lenses: frozenset[str] | None  # through which something is known of it, if it is a text

    @classmethod
    def of(cls, gap: Gap, root: Cursor, there: Json, flag: AttributePath | None, outermost: int) -> Self:
        """`there` is what the input holds in the gap's place. `outermost` keys lead to its first holder."""
        place, marker = root.follow(gap.path), gap.marker
        lengths = range(outermost, len(gap.path)) if gap.kind in _MEMBERSHIPS else ()
        return cls(
            gap.kind,
            tuple([key if key in LENSES else named for key, named in zip(gap.path, place.path, strict=True)]),
            place,
            tuple([root.follow(gap.path[:length]) for length in lengths]),
            root.follow(flag) if flag else None,
            gap.hole.is_set,
            marker.defined,
            frozenset(there) if gap.kind == "value" and gap.hole.is_set and isinstance(there, dict) else None,
            frozenset(marker.known_part or ()) if isinstance(marker, Wording) else None,
        )


class Reach(NamedTuple):
    is_read: bool  # by any rule, even one that does not depend on it
    is_only_quoted: bool  # in messages
    by_rule: Mapping[str, list[Read]]  # the reads that depend on it


def reach_of(gap: Outline) -> Reach:
    readers = gap.place.readers + [one for holder in gap.holders for one in holder.shallow_readers]
    by_rule = defaultdict(list)
    for rule, read in _unprepared(gap, readers):
        if _depends_on(read, gap):
            by_rule[rule].append(read)
    return Reach(bool(readers), _is_only_quoted(gap, [read for _, read in readers]), by_rule)


def _unprepared(gap: Outline, readers: list[Reader]) -> list[Reader]:
    """A body that looks the argument up in `after_unknown` has said what it makes of an unknown there."""
    if gap.flag is None:
        return readers
    prepared = {_body_and_change(*one) for one in gap.flag.readers if _names_argument(one[1].pattern)}
    return [reader for reader in readers if _body_and_change(*reader) not in prepared]


def _body_and_change(rule: str, read: Read) -> tuple[object, ...]:
    """Asking about one of the plan's changes prepares a body for no other."""
    return rule, read.guards[:1], read.keys[:2]


def _is_only_quoted(gap: Outline, reads: list[Read]) -> bool:
    length = len(gap.path)
    return (
        gap.kind in ("value", "read_only")
        and any(read.depth is Depth.MESSAGE and len(read.pattern) == length for read in reads)
        and all(
            read.depth in (Depth.PRESENT, Depth.MESSAGE) and len(read.pattern) <= length for read in reads
        )
        and not (gap.kind == "read_only" and any(read.pattern[-1] is None for read in reads))
    )


def _names_argument(pattern: Pattern) -> bool:
    return pattern[3:4] == ("after_unknown",) and any(isinstance(key, str) for key in pattern[4:5])


def _depends_on(read: Read, gap: Outline) -> bool:
    """Whether what the read sees could differ once the gap is filled. It is known to reach the gap."""
    beyond = len(read.pattern) - len(gap.path)
    if (
        gap.kind in ("link", "name", "linked_instance")
        and read.pattern[FIELD_AT : FIELD_AT + 1] != gap.path[FIELD_AT : FIELD_AT + 1]
    ):
        return False
    if read.depth is Depth.MESSAGE:
        return False
    if gap.kind in ("instance", "linked_instance"):
        is_around = beyond < 0 and read.depth is Depth.FULL
        may_be_absent = len(read.pattern) > 1 or gap.path[0] in CONFTEST_VIEWS
        is_required = (read.counted and beyond <= 0) or _asks_for_instance(read, gap)
        return is_around or (is_required and read.linked_from is None and may_be_absent)
    if gap.kind in ("link", "name"):
        return beyond >= 0 or read.depth is Depth.FULL or len(read.pattern) > FIELD_AT + 1
    if gap.kind == "text":
        return _depends_on_text(read, gap)
    if gap.kind == "key":
        return beyond >= 0 or (
            read.depth is Depth.FULL and len(read.pattern) < len(gap.path) - (SPELT in gap.path)
        )
    if gap.kind == "origin":
        return beyond > 0
    if gap.kind == "shape":  # its marker is not defined if the rule goes through the keys
        return beyond > 0 and (isinstance(read.pattern[len(gap.path)], str) or not gap.is_defined)
    if gap.kind in ("read_only", "omission", "lack"):
        return beyond >= 0 and read.pattern[len(gap.path) - 1] is not None
    if gap.known_keys is not None:  # only the attributes that it lacks are unknown
        return read.pattern[len(gap.path)] not in gap.known_keys if beyond > 0 else read.depth is Depth.FULL
    if beyond != 0:
        return beyond > 0 or read.depth >= Depth.SET
    return not (gap.is_set if read.depth is Depth.SET else read.depth is Depth.PRESENT and gap.is_defined)


def _asks_for_instance(read: Read, gap: Outline) -> bool:
    """As `not input.resource.TYPE[name].on` does. A loop over the instances meets only those that exist."""
    is_listed = gap.path[0] in CONFTEST_VIEWS and len(gap.path) > (3 if gap.path[0] in _BY_TYPE else 2)
    end = min(len(gap.path), len(read.pattern))
    start = min(len(gap.path) - 1 - is_listed, end - 1)  # of its name and its position, or of its holder
    return end > 0 and all(read.asked >> at & 1 for at in range(start, end))


def _depends_on_text(read: Read, gap: Outline) -> bool:
    """The text is there, as is what a lens shows of it. The unknowns in that are gaps of their own."""
    beyond = len(read.pattern) - len(gap.path)
    if beyond > 0:
        key = read.pattern[len(gap.path)]
        if gap.lenses is None:
            return True
        is_measured = beyond == 1 and key is None and read.counted  # `count` reads a text as it does a list
        return is_measured or (key in LENSES and key not in gap.lenses)
    # A read of the text as a whole, or of something around it, does not look through a lens.
    if not set(LENSES).isdisjoint(gap.path[len(read.pattern) :]):
        return False
    return read.depth is Depth.FULL or (beyond == 0 and read.depth is Depth.SHALLOW)
