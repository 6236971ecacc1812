"""Which form of a view a rule expects, told from how it reads that view.

A plan shows an omitted `tags` as null, and `not after.tags` is false of null. A rule that is written so
expects the key to be absent, and is given an input in which it is.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from policy_gate.rego.reads.readset import ReadSet
from policy_gate.rego.reads.shape import Lack, Pattern, lacking

# How many keys lead to a block in conftest's view.
_DEPTHS = {
    **dict.fromkeys(("resource", "data"), 3),
    **dict.fromkeys(("provider", "variable", "module", "output"), 2),
    **dict.fromkeys(("terraform", "locals"), 1),
}
_PLANNED = ("resource_changes", "planned_values")


class Dialect(NamedTuple):
    """Rules can share an input only if this is the same for them."""

    bare: frozenset[str] = frozenset()  # views whose blocks are not in arrays, as in older conftest
    shows_omitted: bool = False  # as a plan does: an argument as null, a block as an empty list
    invents: bool = True  # and for a type that we have no facts on, whatever the rule reads
    not_null: frozenset[str] = (
        frozenset()
    )  # arguments that stay absent, since the rule tests for their absence
    not_empty: frozenset[str] = frozenset()  # and blocks that do
    lacks: tuple[Lack, ...] = ()


# Weak, or a service would keep the read sets of every policy set that it has replaced.
_known: WeakKeyDictionary[ReadSet, dict[bool, Dialect]] = WeakKeyDictionary()


def dialect_of(reads: ReadSet, *, is_plan: bool) -> Dialect:
    known = _known.setdefault(reads, {})
    if is_plan not in known:
        known[is_plan] = _work_out(reads, is_plan=is_plan)
    return known[is_plan]


def _work_out(reads: ReadSet, *, is_plan: bool) -> Dialect:
    patterns = {pattern for pattern, _ in reads.shapes if pattern}
    lacks = {lack for pattern in patterns if (lack := lacking(pattern, is_plan=is_plan)) and lack.matters}
    roots = {pattern[0] for pattern in patterns}
    bare = frozenset(view for view in _DEPTHS if view in roots and _expects_bare_blocks(view, patterns))
    dialect = Dialect(bare, lacks=tuple(sorted(lacks, key=str)))
    if roots.isdisjoint(_PLANNED):
        return dialect
    tests = [test for negation in reads.negated_tests() for test in negation]
    counted = {read.pattern[-2] for read in reads.reads if read.counted and read.pattern[-2:][1:] == (None,)}
    return dialect._replace(
        shows_omitted=True,
        not_null=frozenset(() if reads.knows_null() else (test.key for test in tests)),
        not_empty=frozenset(test.key for test in tests if test.op == "holds" and test.key not in counted),
    )


def _expects_bare_blocks(view: str, patterns: set[Pattern]) -> bool:
    """Whether the rule reads `resource.TYPE.NAME.acl`, and never `resource.TYPE.NAME[_].acl`."""
    rests = [pattern[_DEPTHS[view] :] for pattern in patterns if pattern[0] == view]
    steps = [[isinstance(key, str) for key in rest[:2]] for rest in rests if rest]
    return any(named[0] for named in steps) and [False, True] not in steps
