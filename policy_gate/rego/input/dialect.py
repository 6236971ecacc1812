"""Which forms of a view a rule is run on, told from how it reads that view.

A plan shows an omitted `tags` as null, and `not after.tags` is false of null. A body that is written so
expects the key to be absent, while the next one may count on the null. So the rule is run on both forms.
"""

from collections.abc import Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

from policy_gate.model.stack import Json, Stack
from policy_gate.rego.input.chosen import (
    REGION,
    Needed,
    chosen_in,
    has_unknown_provider,
    inherits_region,
    needed_by,
)
from policy_gate.rego.input.json_blocks import BlockRead, lone_blocks
from policy_gate.rego.input.layout import Layout, layout_of
from policy_gate.rego.input.names import Naming, naming_of, turns_of
from policy_gate.rego.input.received import changed_on_receipt
from policy_gate.rego.input.registries import TERRAFORM, registries_of
from policy_gate.rego.input.requirements import other_requirements
from policy_gate.rego.input.written import Argument, Names, arguments_tested, differing
from policy_gate.rego.reads.bodies import bodies_of, compared_with_null, sources
from policy_gate.rego.reads.readset import KeyTest, ReadSet
from policy_gate.rego.reads.shape import LINKED_SECTIONS, Lack, Pattern, lacking
from policy_gate.rego.reads.strays import strays

_PLANNED = ("resource_changes", "planned_values")
_MOVED = Lack(
    ("resource_changes", None, "previous_address"), "and only a plan tells what a `moved` block moves."
)
_IMPORTED = Lack(
    ("resource_changes", None, "change", "importing"), "and only a plan tells what an `import` block imports."
)
_BY_UNKNOWN_KEY = [
    Lack((section, None, None, "provider"), "and an unknown key chooses one resource's.")
    for section in LINKED_SECTIONS
]
TOLD_BY_PLAN = (_MOVED, _IMPORTED)  # a plan of this very template may have them


class Dialect(NamedTuple):
    """Rules can share an input only if this is the same for them."""

    layout: Layout = Layout()
    shows_omitted: bool = False  # as a plan does: an argument as null, a block as an empty list
    invents: bool = True  # and for a type that we have no facts on, whatever the rule reads
    nulled: frozenset[str] = frozenset()  # of those, what is null though some rule reads a list there
    not_null: frozenset[str] = frozenset()  # arguments that stay absent, since a body tests for their absence
    not_empty: frozenset[str] = frozenset()  # and blocks that do
    # Omitted arguments that the provider may fill in, shown as if it did not. That is only a possibility.
    unfilled: frozenset[str] = frozenset()
    filled: frozenset[str] = frozenset()  # or with a placeholder, as if it did
    shows_region: bool = False  # the provider's, in each resource that leaves its own out
    listed: frozenset[BlockRead] = frozenset()  # objects of JSON syntax, shown as lists of one block
    written: frozenset[Names] = frozenset()  # a type and its argument, shown with no default or conversion
    received: frozenset[str] = frozenset()  # arguments, shown as the provider or the module changes them
    requirements: str = ""  # of the child module whose `terraform` block is shown, as JSON
    turn: tuple[Naming, int] | None = None  # in which a name stands for one module's blocks or one instance
    registry: str = TERRAFORM  # of the providers whose source names none
    lacks: tuple[Lack, ...] = ()
    # To learn whether unknowns broke a rule: the addresses whose unknown locals are left out.
    without_holes: frozenset[str] | None = None

    @property
    def condition(self) -> str:
        """On which a finding holds, if this form is only a possibility."""
        if not self.invents:
            return "a type has no such argument as the rule reads. Check a plan, or give --provider-schema"
        names, value = " or ".join(sorted(self.unfilled | self.filled)), "a" if self.filled else "no"
        return names and f"the provider gives {value} value to {names}, which the template leaves out"


class _Absences(NamedTuple):
    """What some bodies expect to be left out, and the other arguments that they read."""

    not_null: frozenset[str]
    not_empty: frozenset[str]
    kept: frozenset[str]

    def suits(self, other: "_Absences") -> bool:
        return self.kept.isdisjoint(other.not_null | other.not_empty)


class _Expected(NamedTuple):
    plain: Dialect
    absences: tuple[_Absences, ...] = ()
    valued: frozenset[str] = frozenset()  # the keys of which it asks more than whether they are there
    tested: frozenset[Argument] = frozenset()  # in the views that show only what is written
    needed: Needed = Needed()
    nulls: frozenset[str] = frozenset()  # the keys that it compares with null, in a plan's views
    naming: Naming | None = None


# Weak, or a service would keep the read sets of every policy set that it has replaced.
_known: WeakKeyDictionary[ReadSet, dict[bool, _Expected]] = WeakKeyDictionary()


def dialects_of(reads: ReadSet, stack: Stack, context: Mapping[str, Json]) -> list[Dialect]:
    """The first is the view as the real thing would be. What the rule finds in any of them counts."""
    plain, absences, valued, tested, needed, nulls, naming = expected_by(
        reads, is_plan=stack.plan is not None
    )
    if stack.plan is None and any(stack.moves.values()) and _asks_for(_MOVED, reads):
        plain = plain._replace(lacks=(*plain.lacks, _MOVED))
    if stack.has_imports and stack.changes is None and _asks_for(_IMPORTED, reads):
        plain = plain._replace(lacks=(*plain.lacks, _IMPORTED))
    if "provider" in reads.keys and any(has_unknown_provider(stack, one) for one in stack.entities.values()):
        plain = plain._replace(lacks=(*plain.lacks, *_BY_UNKNOWN_KEY))
    registry, *others = registries_of(reads, stack, context)
    found = [plain := plain._replace(registry=registry)]
    found += [plain._replace(not_null=one.not_null, not_empty=one.not_empty) for one in absences]
    if nulls and lacks_facts(stack):
        found += [one._replace(nulled=nulls) for one in found]
    if tested and (written := differing(stack, tested, reads, context.get("parameters") or {})):
        found += [one._replace(written=written) for one in found]
    if listed := lone_blocks(stack, reads):
        found += [one._replace(listed=listed) for one in found]
    if received := changed_on_receipt(stack, reads):
        found += [one._replace(received=received) for one in found]
    if needed.region and any(inherits_region(stack, one) for one in stack.entities.values()):
        found += [one._replace(shows_region=True) for one in found]
    if any(pattern[:1] == ("terraform",) for pattern, _ in reads.shapes):
        found += [one._replace(requirements=other) for other in other_requirements(stack) for one in found]
    found += [one._replace(registry=other) for other in others for one in found]
    possible = []
    if valued and stack.plan is None and (unfilled := valued & chosen_in(stack)):
        possible += [one._replace(unfilled=unfilled) for one in found]
    if needed.quoted and (filled := needed.quoted & chosen_in(stack)):
        possible += [one._replace(filled=filled) for one in found]
    # A null that we made up would spoil a sum, or count as a value.
    if plain.shows_omitted and not (nulls or reads.takes_resources_singly) and lacks_facts(stack):
        possible += [one._replace(invents=False) for one in found]
    if naming:
        found += [one._replace(turn=(naming, turn)) for turn in turns_of(stack, naming) for one in found]
    return found + possible


def lacks_facts(stack: Stack) -> bool:
    """Whether a template has a type whose arguments we do not know."""
    entities = stack.entities.values()
    return stack.plan is None and any(
        one.schema is None and one.section in LINKED_SECTIONS for one in entities
    )


def _asks_for(lack: Lack, reads: ReadSet) -> bool:
    """As a key, or as a text that it may look for among the keys."""
    return lack.pattern[-1] in reads.keys or lack.pattern[-1] in reads.names


def expected_by(reads: ReadSet, *, is_plan: bool) -> _Expected:
    known = _known.setdefault(reads, {})
    if is_plan not in known:
        known[is_plan] = _work_out(reads, is_plan=is_plan)
    return known[is_plan]


def _work_out(reads: ReadSet, *, is_plan: bool) -> _Expected:
    patterns = {pattern for pattern, _ in reads.shapes if pattern}
    lacks = {lack for pattern in patterns if (lack := lacking(pattern, is_plan=is_plan)) and lack.matters}
    lacks.update(lack for lack in strays(reads.reads, reads.rows) if lack.matters)
    plain = Dialect(layout_of(reads), lacks=tuple(sorted(lacks, key=str)))
    tested = arguments_tested(reads, has_bare_blocks=bool(plain.layout.objects))
    needed, naming = needed_by(reads), naming_of(reads, plain.layout)
    if not any(pattern[0] in _PLANNED for pattern in patterns):
        return _Expected(plain, tested=tested, needed=needed, naming=naming)
    absences, valued, all_nulls = list[_Absences](), set[str](), frozenset[str]()
    for body in bodies_of(reads):
        planned = (one.pattern for one in body.reads if one.pattern[:1] and one.pattern[0] in _PLANNED)
        arguments = {key for one in planned for key in _within_values(one) if isinstance(key, str)}
        nulls = compared_with_null(reads.rows, body)
        all_nulls |= nulls & arguments
        negations = reads.negated_tests(body.rows)
        tests = [test for tests in negations for test in tests if test.key]
        counted = {one.pattern[-2] for one in body.reads if one.counted and one.pattern[-2:][1:] == (None,)}
        not_null = frozenset(test.key for test in tests if test.key not in nulls)
        not_empty = frozenset(test.key for test in tests if test.op == "holds" and test.key not in counted)
        if not_null or not_empty:
            _add(absences, _Absences(not_null, not_empty, frozenset(arguments - not_null - not_empty)))
        held = (reads.rows[row].arguments[0] for row in body.rows if reads.rows[row].op == "holds")
        only_there = _tested_for_presence(negations).union(*(sources(reads.rows, row)[0] for row in held))
        if (REGION,) in {_within_values(one.pattern) for one in body.reads}:
            only_there.add(REGION)  # a resource always gets one, and another run shows which
        valued |= arguments - (only_there - nulls)
    plain = plain._replace(shows_omitted=True)
    return _Expected(plain, tuple(absences), frozenset(valued), tested, needed, all_nulls, naming)


def _tested_for_presence(negations: list[list[KeyTest]]) -> set[str]:
    """In `not ok(x)`, x must be defined as well, but the test is of its value."""
    return {
        test.key
        for tests in negations
        for test in tests
        if test.op == "holds" or all(other.op == "defined" for other in tests)
    }


def _add(absences: list[_Absences], new: _Absences) -> None:
    """Bodies share a run unless one would hide what the other reads."""
    for at, known in enumerate(absences):
        if known.suits(new) and new.suits(known):
            absences[at] = _Absences(*(ours | theirs for ours, theirs in zip(known, new, strict=True)))
            return
    absences.append(new)


def _within_values(pattern: Pattern) -> Pattern:
    start = next((at + 1 for at, key in enumerate(pattern) if key in ("after", "values")), len(pattern))
    return pattern[start:]
