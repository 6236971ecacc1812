"""Decides what hangs on variables that have few allowed values, by trying each of them.

A rule is asked again on the stack with one such variable given, then another if it is still undecided, and so
on. So only the variables that matter are tried, and each leaf of that search is a stack that the rule
decided, or that no further choice can help.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from policy_gate.diagnostics import FailedConditionError
from policy_gate.errors import UsageError
from policy_gate.gate.reading.templates import EvaluatedTarget
from policy_gate.limits import Limits
from policy_gate.model.coverage import ResourceKind
from policy_gate.model.policy import SEVERITIES, Evaluation, Hit
from policy_gate.model.stack import ANY_KEY, INSTANCE_KEY, Entity, Json, Stack
from policy_gate.rego.program.model import Program
from policy_gate.terraform.export import export
from policy_gate.terraform.literals import as_hcl
from policy_gate.values.marks import Cause
from policy_gate.values.value import Unknown, Value
from policy_gate.verdict.extent import contains

Ask: TypeAlias = Callable[[EvaluatedTarget, Sequence[str]], Evaluation]
Given: TypeAlias = Mapping[str, Value]


class Variant(NamedTuple):
    """The stack under some values, and what the rules say of it."""

    given: Given
    target: EvaluatedTarget
    hits: list[Hit]
    applied: Mapping[str, frozenset[ResourceKind]] = {}


class Twin(NamedTuple):
    """What a rule finds in place of a hit, with other values."""

    when: dict[str, object]
    stack: Stack
    hits: Sequence[Hit]


Twins: TypeAlias = Callable[[Hit], Iterable[Twin]]


class _Subject(NamedTuple):
    """What one search is about: a rule, and one resource of it if the rule takes each on its own."""

    rule: str
    address: str | None


class _HitIndex:
    """There is a search for each resource, so none may go through the hits of all."""

    def __init__(self, hits: list[Hit]) -> None:
        self._hits = hits
        self._positions: dict[tuple[str, str | None], list[int]] = defaultdict(list)
        self._of_rule: dict[str, list[Hit]] = defaultdict(list)
        for position, hit in enumerate(hits):
            for address in {hit.address, hit.address and INSTANCE_KEY.sub("", hit.address)}:
                self._positions[hit.rule, address].append(position)
            self._of_rule[hit.rule].append(hit)

    def concerning(self, subject: _Subject) -> list[Hit]:
        rule, address = subject
        if address is None:
            return self._of_rule[rule]
        own = self._positions[rule, INSTANCE_KEY.sub("", address) if ANY_KEY in address else address]
        hits = (self._hits[position] for position in sorted([*own, *self._positions[rule, None]]))
        return [hit for hit in hits if hit.address is None or _is_about(hit, address)]


class _Ends:
    """The stacks at which the searches ended, with all their hits."""

    def __init__(self) -> None:
        self._of: dict[_Subject, list[Variant]] = {}
        self._stand_ins: dict[_Subject, list[_Subject]] = defaultdict(list)  # by the address without keys

    def add(self, subject: _Subject, ends: list[Variant]) -> None:
        self._of[subject] = ends
        if subject.address and ANY_KEY in subject.address:
            self._stand_ins[_without_keys(subject)].append(subject)

    def of(self, hit: Hit) -> list[Variant]:
        own = _Subject(hit.rule, hit.address)
        stand_ins = (each for each in self._stand_ins[_without_keys(own)] if _is_about(hit, each.address))
        subjects = (own, _Subject(hit.rule, None), *stand_ins)
        return next((self._of[each] for each in subjects if each in self._of), [])


class _GivingUpError(Exception):
    """Its text tells the user why the search was not finished."""


class Variants:
    def __init__(
        self, base: Variant, rules: Sequence[str], program: Program, ask: Ask, limits: Limits
    ) -> None:
        self._base, self._rules, self._program, self._ask = base, rules, program, ask
        # A large stack gets fewer, so that the time stays in proportion to that of one check.
        self._left = min(limits.variants, limits.variant_instances // max(len(base.target.stack.entities), 1))
        self._tried: dict[frozenset[tuple[str, str]], Variant | None] = {}
        self._indexed: dict[int, _HitIndex] = {}  # by the id of the hits of a variant that was tried
        self._choices: dict[str, Sequence[Value]] = {}
        self._opened: dict[str, Value] = {}
        self._varies_defaults = False
        self.widest: Variant | None = None  # with the defaults open too, so with all that any value creates
        self._settled, self._varied = _Ends(), _Ends()  # with the defaults as they are, and with them open
        self._places: dict[int, dict[tuple[object, ...], Hit]] = {}  # by the id of a variant's hits
        self._resolved: dict[tuple[object, ...], list[Twin]] = {}  # by the place of an undecided hit
        self._certain = {_identity(hit) for hit in base.hits if hit.status == "fail"}

    def decided(self) -> list[Hit]:
        """The stack's hits, less the undecided ones that every allowed value decides alike."""
        doubts = self._by_subject([hit for hit in self._base.hits if hit.status == "unknown"])
        doubts = {subject: hits for subject, hits in doubts.items() if self._next_variable(hits, {})}
        every_rule, self._rules = self._rules, sorted({subject.rule for subject in doubts})
        settled = [hit for subject, hits in doubts.items() for hit in self._settle(subject, hits)]
        self._rules = every_rule
        self._tried.clear()
        self._indexed.clear()
        replaced = {id(hit) for hits in doubts.values() for hit in hits}
        return [hit for hit in self._base.hits if id(hit) not in replaced] + settled

    def beyond_defaults(self, known: Sequence[Hit]) -> list[Variant]:
        """What else the rules find once the variables that were left at their defaults vary too."""
        stack, self._varies_defaults = self._base.target.stack, True
        variables = (one for one in stack.entities.values() if one.section == "variables")
        defaulted = [one.name for one in variables if not (one.values["required"] or one.values["given"])]
        self._opened = {
            name: Unknown(frozenset({Cause("variable", f"var.{name}")}))
            for name in defaulted
            if len(self._allowed(name)) > 1
        }
        if not self._opened:
            return []
        self._left += 1  # without this one, nothing could even be called undecided
        opened = None
        with suppress(_GivingUpError):
            self.widest = opened = self._evaluate({})
        if opened is None:
            raise UsageError(
                "--all-values cannot be used on this stack: it cannot be checked while these are unknown: "
                + ", ".join(f"var.{name}" for name in self._opened),
                hint="Give those that must be known, such as one in a module source, with --var.",
            )
        reported = {_place(hit) for hit in known if hit.status == "fail"} | set(map(_identity, known))
        varied = {Cause("variable", f"var.{name}") for name in self._opened}
        doubts = [hit for hit in self._doubts_in(opened) if hit.status == "fail" or varied & hit.causes]
        found = []
        reach: dict[tuple[object, ...], list[Json]] = defaultdict(list)  # of the failures so far
        for hit in known:
            reach[_place(hit)] += hit.extent or ()
        # Another value may be worse than a default that fails, and no extent says so. One stands for all.
        ungraded = {_place(hit) for hit in known if hit.status == "fail" and hit.extent is None}
        for subject, hits in sorted(self._by_subject(doubts).items(), key=lambda item: str(item[0])):
            for variant, hit in self._further(subject, hits, opened):
                stated = list(hit.extent or ()) if hit.status == "fail" else []
                goes_further = not contains(reach[_place(hit)], stated)
                if hit.status == "fail" and _place(hit) in ungraded and _identity(hit) not in reported:
                    goes_further = True
                    ungraded.remove(_place(hit))
                if goes_further or reported.isdisjoint((_place(hit), _identity(hit))):
                    reach[_place(hit)] += stated
                    reported |= {_identity(hit), _place(hit)} if hit.status == "fail" else {_identity(hit)}
                    found.append(variant._replace(hits=[hit]))
        return found

    def twins(self, hit: Hit) -> Iterator[Twin]:
        """Only one hit is reported for a place, although other values may grant more there."""
        if hit.status == "unknown" and not hit.whenever:
            yield from self._resolved.get(_place(hit), ())
        ends = self._varied.of(hit) or [
            *(self._settled.of(hit) if hit.whenever else ()),
            *filter(None, [self.widest]),
        ]
        if not ends and self._varies_defaults and hit.status == "fail":
            ends = [self._base]  # it holds for any value now, even if an earlier validation listed some
        for variant in ends:
            if (found := self._places.get(id(variant.hits))) is None:
                found = {key: each for each in variant.hits for key in (_place(each), _identity(each))}
                self._places[id(variant.hits)] = found
            twin = found.get(_identity(hit)) or found.get(_place(hit))
            yield Twin(_when(variant.given), variant.target.stack, [twin] if twin else [])

    def _search(self, subject: _Subject, start: Variant, ends: _Ends) -> list[Variant]:
        leaves = list(self._leaves(subject, start))
        wholes = (self._evaluate(leaf.given) for leaf in leaves if leaf.given)
        ends.add(subject, list(filter(None, wholes)))
        return leaves

    def _further(self, subject: _Subject, hits: list[Hit], opened: Variant) -> Iterator[tuple[Variant, Hit]]:
        try:
            leaves = self._search(subject, opened._replace(hits=hits), self._varied)
        except _GivingUpError as reason:
            yield from ((opened, replace(hit, status="unknown", remark=str(reason))) for hit in hits)
            return
        ways: dict[tuple[object, ...], list[dict[str, object]]] = defaultdict(list)
        for leaf in leaves:
            for hit in leaf.hits:
                ways[hit.status, _place(hit)].append(_when(leaf.given))
        for leaf in leaves:
            for hit in leaf.hits:
                yield (
                    leaf,
                    replace(hit, when=_when(leaf.given), whenever=tuple(ways[hit.status, _place(hit)])),
                )

    def _settle(self, subject: _Subject, doubts: list[Hit]) -> list[Hit]:
        try:
            leaves = self._search(subject, self._base._replace(hits=doubts), self._settled)
        except _GivingUpError as reason:
            return [replace(hit, remark=str(reason)) for hit in doubts]
        if not leaves:  # no value is allowed, so the validations contradict each other
            return doubts
        failing = [{hit.address for hit in leaf.hits if hit.status == "fail"} for leaf in leaves]
        always = set.intersection(*failing) & {None, *self._base.target.stack.entities}
        left = [(leaf, hit) for leaf in leaves for hit in leaf.hits if hit.address not in always]
        # A failure may stand on another resource than the unknown that it hangs on.
        strays = [each for each in left if not any(_is_about(each[1], doubt.address) for doubt in doubts)]
        kept = []
        for doubt in doubts:
            own = [(leaf, hit) for leaf, hit in left if _is_about(hit, doubt.address)] + strays
            by_leaf = defaultdict(list)
            for leaf, hit in own:
                by_leaf[id(leaf)].append(hit)
            self._resolved[_place(doubt)] = [
                Twin(_when(leaf.given), leaf.target.stack, by_leaf[id(leaf)]) for leaf in leaves
            ]
            examples = (_when(leaf.given) for leaf, hit in own if hit.status == "fail")
            if own:
                kept.append(replace(doubt, when=next(examples, None)))
            elif doubt.address in always and any(
                hit.status == "unknown" for leaf in leaves for hit in leaf.hits
            ):
                kept.append(replace(doubt, is_concealed=True))
        return [*self._failures(leaves, always), *kept]

    def _failures(self, leaves: list[Variant], addresses: set[str | None]) -> Iterator[Hit]:
        """Of the resources that fail for every value. Each way in which they fail is given at its gravest."""
        ways: dict[tuple[object, ...], list[tuple[Variant, Hit]]] = defaultdict(list)
        for leaf in leaves:
            for hit in leaf.hits:
                if hit.status == "fail" and hit.address in addresses:
                    ways[_place(hit)].append((leaf, hit))
        for found in ways.values():
            usual = self._program.rules[found[0][1].rule].severity
            leaf, hit = max(found, key=lambda each: SEVERITIES.index(each[1].severity or usual))
            if all(each.extent for _, each in found):  # it goes as far as any value takes it
                stated = {repr(item): item for _, each in found for item in each.extent or ()}
                hit = replace(hit, extent=tuple(stated.values()))
            hit = replace(hit, whenever=tuple(_when(each.given) for each, _ in found))
            if len({id(each) for each, _ in found}) < len(leaves):
                yield replace(hit, when=_when(leaf.given))
            else:
                yield replace(
                    hit, remark=f"It fails for every allowed value of {', '.join(_when(leaf.given))}."
                )

    def _leaves(self, subject: _Subject, variant: Variant) -> Iterator[Variant]:
        name = self._next_variable(variant.hits, variant.given)
        if name is None:
            yield variant
            return
        for value in self._allowed(name):
            if tried := self._evaluate({**variant.given, name: value}):
                if id(tried.hits) not in self._indexed:
                    self._indexed[id(tried.hits)] = _HitIndex(self._doubts_in(tried))
                hits = self._indexed[id(tried.hits)].concerning(subject)
                yield from self._leaves(subject, tried._replace(hits=hits))

    def _doubts_in(self, variant: Variant) -> list[Hit]:
        """Its hits that the stack as it is lacks."""
        entities = variant.target.stack.entities
        return [
            replace(hit, causes=_hangs_on(hit, entities[hit.address])) if hit.address in entities else hit
            for hit in variant.hits
            if _identity(hit) not in self._certain
        ]

    def _evaluate(self, given: Given) -> Variant | None:
        """None if a validation refuses these values together."""
        key = frozenset((name, as_hcl(value)) for name, value in given.items())
        if key not in self._tried:
            if self._left <= 0:
                raise _GivingUpError(
                    "There are too many combinations of allowed values to try: see [limits]."
                )
            self._left -= 1
            target = self._base.target.again(self._opened | dict(given))
            known = {(error.file, error.line) for error in self._base.target.stack.errors}
            errors = [error for error in target.stack.errors if (error.file, error.line) not in known]
            if any(isinstance(error, FailedConditionError) for error in errors):
                self._tried[key] = None
                return None
            evaluation = self._ask(target, self._rules)
            if errors or evaluation.errors:
                shown = (
                    ", ".join(f"var.{name} = {text}" for name, text in sorted(key)) or "its variables open"
                )
                raise _GivingUpError(f"The stack cannot be checked with {shown}.")
            self._tried[key] = Variant(given, target, evaluation.hits, evaluation.applied)
        tried = self._tried[key]
        return tried and tried._replace(given=given)

    def _allowed(self, name: str) -> Sequence[Value]:
        if name not in self._choices:
            extras = self._base.target.stack.extras
            self._choices[name] = (extras and extras.allowed_values(name)) or ()
        return self._choices[name]

    def _next_variable(self, hits: Sequence[Hit], given: Given) -> str | None:
        causes = {cause.subject for hit in hits for cause in hit.causes if cause.kind == "variable"}
        names = sorted(subject.removeprefix("var.") for subject in causes)
        return next((name for name in names if name not in given and self._allowed(name)), None)

    def _by_subject(self, hits: Sequence[Hit]) -> dict[_Subject, list[Hit]]:
        """A rule that relates resources is searched as a whole: it may fail only on two choices together."""
        subjects: dict[_Subject, list[Hit]] = defaultdict(list)
        for hit in hits:
            if hit.rule in self._program.rules:
                is_apart = self._program.reads[hit.rule].takes_resources_singly
                subjects[_Subject(hit.rule, hit.address if is_apart else None)].append(hit)
        return subjects


def _without_keys(subject: _Subject) -> _Subject:
    return subject._replace(address=subject.address and INSTANCE_KEY.sub("", subject.address))


def _hangs_on(hit: Hit, entity: Entity) -> frozenset[Cause]:
    """Also whether a stand-in exists, and what chooses a value that fails although it is unknown."""
    own = (hole.causes for hole in entity.holes if hit.status == "fail" and hole.path == hit.path)
    return hit.causes.union(entity.stand_in, *own)


def _identity(hit: Hit) -> tuple[object, ...]:
    return hit.rule, hit.status, hit.address, hit.path, hit.key, hit.message if hit.status == "fail" else ""


def _place(hit: Hit) -> tuple[object, ...]:
    return hit.rule, hit.address, hit.path, hit.key, None if hit.address else hit.message


def _is_about(hit: Hit, address: str | None) -> bool:
    """The stand-in `a.b[*]` is `a.b[0]` or `a.b["x"]` once its count is known."""
    if hit.address is None or address is None or ANY_KEY not in address:
        return hit.address == address
    return bool(re.fullmatch(r"(\[.*\])?".join(map(re.escape, address.split(ANY_KEY))), hit.address))


def _when(given: Given) -> dict[str, object]:
    plain = export(dict(given)).values
    return {f"var.{name}": plain.get(name) for name in given}
