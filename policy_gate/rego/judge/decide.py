"""From what OPA returned for a rule to its final hits. What rests on an unknown is neither pass nor failure.

OPA is sent the input with each unknown left out, and we ask two things of every gap that the rule reads:

1. Could the rule's other conditions hold there? If so, the gap is a *doubt*, and gives an undecided hit.
2. Could a finding that OPA returned be due to the gap, as one for `not r.values.encryption` is? Then that
   finding is undecided too, unless it stands whatever the value is.

A finding on an entry of a list stays there if a gap beside it makes it undecided. Otherwise an excuse for
the gap would cover each entry that is added later.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from policy_gate.limits import check_deadline
from policy_gate.model.policy import Hit
from policy_gate.model.stack import AttributePath, Json, entry_of
from policy_gate.rego.input.document import PolicyInput, build_input
from policy_gate.rego.input.gaps import Exposure
from policy_gate.rego.input.links import Gap, dotted
from policy_gate.rego.input.uncertain import are_equal, has_value, is_surely_there
from policy_gate.rego.judge.alike import Lookalikes
from policy_gate.rego.judge.attribution import ResultIndex
from policy_gate.rego.judge.guards import Bindings, GuardEvaluator, Pins, Solution
from policy_gate.rego.judge.stakes import Stakes
from policy_gate.rego.reads.readset import Read
from policy_gate.rego.reads.shape import Key
from policy_gate.rego.reads.state import Depth

_ALLOWANCE = 256  # entries that one gap's guards may try, so that the cost stays linear
_ALLOWANCE_FOR_EACH_ENTITY = 16  # for a body that is evaluated once, over the whole stack
_MOST_CAUSES_NAMED = 3
_USUAL_STAKES = Stakes()


def decide(given: PolicyInput, rule: str, hits: Sequence[Hit], stakes: Stakes = _USUAL_STAKES) -> list[Hit]:
    """Call it for every rule that was evaluated on the input, whether or not the rule found anything."""
    if rule not in given.exposures:
        return list(hits)
    judge = _Judge(given, rule)
    doubts = judge.doubts(stakes.only_part)
    failures, undecided = judge.sort_out(hits, doubts) if doubts and hits else (list(hits), [])
    doubts = [doubt for doubt in doubts if id(doubt.gap) not in judge.answered]
    failing = {hit.address for hit in failures if hit.severity is None and hit.address}
    unknowns = [_undecided(rule, gap, hit) for hit, gap in undecided]
    explained = {id(gap): hit for hit, (_, gap) in zip(unknowns, undecided, strict=True)}
    for gap, reads in doubts:
        severity = stakes.worst(reads, given.reads[rule])
        if id(gap) not in explained:
            hit = replace(_undecided(rule, gap, None), is_concealed=gap.entity.address in failing)
            unknowns.append(replace(hit, severity=severity))
        else:  # another body may have more to say about the same gap
            unknowns.append(replace(explained[id(gap)], severity=severity))
    unknowns += _on_entries(rule, undecided)
    gravest: dict[tuple[str | None, AttributePath], Hit] = {}
    for hit in unknowns:
        known = gravest.setdefault((hit.address, hit.path), hit)
        if stakes.rank(hit.severity) > stakes.rank(known.severity):
            gravest[hit.address, hit.path] = replace(known, severity=hit.severity)
    return [*failures, *gravest.values()]


def without_holes(given: PolicyInput, rule: str) -> dict[str, Json]:
    """The input without the entities whose unknowns the rule can read, to see if those made it break.

    It also lacks a plan's nulls, on which policies that were written for lenient tools often break.
    """
    gaps = [gap for gap, _ in given.exposures.get(rule, ()) if gap.kind not in ("lack", "omission")]
    holed = {gap.entity.address for gap in gaps}
    holed.update(one.address for one in given.stack.entities.values() if any(h.pieces for h in one.holes))
    entities = {address: entity for address, entity in given.stack.entities.items() if address not in holed}
    stack = replace(given.stack, entities=entities, plan=None if holed else given.stack.plan)
    if "" in holed:  # the backend
        stack.settings, stack.backend_holes = {}, ()
    dialect = given.dialect._replace(shows_omitted=False, written=frozenset(), without_holes=frozenset(holed))
    unnamed = {name: "" for name in ("region", "workspace") if given.context.get(name) is None}
    return build_input(stack, {**given.context, **unnamed}, given.reads, dialect).document


class _Judge:
    def __init__(self, given: PolicyInput, rule: str) -> None:
        self._given = given
        self._rule = rule
        self._rows = given.reads[rule].rows
        self._marked = GuardEvaluator(self._rows, given.documents.marked)
        self._marked.trusts_built_ins = True
        self._filled = GuardEvaluator(self._rows, given.documents.filled)
        unplaced = (change for change in given.stack.changes or () if not change.is_placed)
        self._marked.address_ends = self._filled.address_ends = {
            one.address: one.local_address for one in unplaced
        }
        self._as_sent = GuardEvaluator(self._rows, given.document, self._marked)
        self._like_marked = Lookalikes(given.reads[rule], self._marked)
        self._like_filled = Lookalikes(given.reads[rule], self._filled)
        self._grouped: dict[int, list[list[list[Read]]]] = {}  # by the id of an exposure's reads
        self._mattering: dict[object, bool] = {}
        self._solved: dict[object, list[Solution]] = {}
        self._settled: dict[tuple[AttributePath, Depth], bool] = {}
        self._variables: dict[int, list[int]] = {}
        # The ids of the omissions that the rule has itself objected to, as `not after_unknown.key` does.
        # Its finding stands, so these need no undecided hit beside it.
        self.answered: set[int] = set()

    def doubts(self, only_part: int | None) -> list[Exposure]:
        """The gaps that can change the rule's answer, with one read for each way in which they can."""
        found = []
        for gap, reads in self._given.exposures[self._rule]:
            check_deadline()
            if id(reads) not in self._grouped:
                self._grouped[id(reads)] = _grouped(reads, len(gap.path), only_part)
            mattering = []
            for groups in self._grouped[id(reads)]:
                if any(self._matters(group, gap) for group in groups):
                    mattering.append(groups[0][0])
            if mattering:
                found.append(Exposure(gap, mattering))
        return found

    def _pins(self, read: Read, gap: Gap) -> Pins:
        """The values that the read's variables have when it arrives at the gap."""
        pins = {
            row: (key,) for row, key in zip(read.keys, gap.path, strict=False) if self._rows[row].op == "var"
        }
        if read.linked_from is not None and read.linked_from not in pins:
            links = [*gap.entity.referrers, *(link for links in gap.entity.refs.values() for link in links)]
            if len(links) <= _ALLOWANCE:
                return {**pins, read.linked_from: tuple(dict.fromkeys(link.address for link in links))}
        return pins

    def _matters(self, group: list[Read], gap: Gap) -> bool:
        """Whether the conditions around any of the reads can hold when it arrives at the gap."""
        first = group[0]
        if not first.guards:
            return True
        if self._is_settled_anyway(first, gap):
            return False
        pins = self._like_filled.first(self._pins(first, gap))
        computed = [
            (row, key) for row, key in zip(first.keys, gap.path, strict=False) if self._is_computed(row)
        ]
        question = (id(group), *pins.items(), *computed)
        if question not in self._mattering:
            self._mattering[question] = any(
                len(solutions) > _ALLOWANCE or any(self._arrives(bound, computed) for bound, _ in solutions)
                for read in group
                for solutions in self._ways(read.guards_before_fork, read.fork, pins)
            )
        return self._mattering[question]

    def _ways(self, guards: tuple[int, ...], fork: int | None, pins: Pins) -> Iterator[list[Solution]]:
        """The solutions of each chain of bodies that begins with the guards, and goes on through the fork."""
        check_deadline()
        _, solutions = self._solve_body(self._filled, guards[0], pins)
        if solutions and len(guards) > 1:
            key = (guards, *pins.items())
            if key not in self._solved:
                self._solved[key] = self._filled.solve(guards, pins, _ALLOWANCE)
            solutions = self._solved[key]
        onward = [] if fork is None else self._rows[fork].pairs()
        if not onward:
            yield solutions
        for body, further in onward if solutions else ():
            yield from self._ways((*guards, body), further, pins)

    def _arrives(self, bound: Bindings, computed: list[tuple[int, Key]]) -> bool:
        return all(are_equal(self._filled.result(row, bound), key) is not False for row, key in computed)

    def _is_computed(self, row: int) -> bool:
        return self._rows[row].op not in ("const", "var")

    def _is_settled_anyway(self, read: Read, gap: Gap) -> bool:
        """Whether the read only asks if a collection is set, which a known item beside the gap shows."""
        if not _asks_if_set(read, len(gap.path)):
            return False
        path = gap.path[: len(read.pattern)]
        if (path, read.depth) not in self._settled:
            collection = self._marked.at(path)
            is_settled = (
                has_value(collection) is not None if read.depth is Depth.SET else is_surely_there(collection)
            )
            self._settled[path, read.depth] = is_settled
        return self._settled[path, read.depth]

    def _solve_body(self, evaluator: GuardEvaluator, body: int, pins: Pins) -> tuple[object, list[Solution]]:
        """The solutions of an outermost body, and a key that is the same whenever they are."""
        if body not in self._variables:
            conditions = (self._rows[row] for row in self._rows[body].arguments)
            self._variables[body] = [one.arguments[0] for one in conditions if one.op == "each"]
        own = {row: pins[row] for row in self._variables[body] if row in pins}
        key = (evaluator, body, *own.items())
        if key not in self._solved:
            whole_stack = 0 if own else _ALLOWANCE_FOR_EACH_ENTITY * len(self._given.stack.entities)
            self._solved[key] = evaluator.solve([body], own, _ALLOWANCE + whole_stack)
        return key, self._solved[key]

    def sort_out(
        self, hits: Sequence[Hit], doubts: list[Exposure]
    ) -> tuple[list[Hit], list[tuple[Hit, Gap]]]:
        """The definite failures, and the other findings with the gap that each may be due to."""
        possible, certain = self._results(doubts, whole_stack=any(hit.address is None for hit in hits))
        own: dict[str | None, list[Gap]] = defaultdict(list)
        for gap, _ in doubts:
            own[gap.entity.address].append(gap)
        failures, undecided = [], []
        for hit in hits:
            gaps = [
                gap for gaps in possible.sources_of(hit) for gap in gaps[:_ALLOWANCE] if _bears_on(gap, hit)
            ]
            self.answered.update(id(gap) for gap in gaps if gap.kind == "omission")
            gaps = [gap for gap in gaps if gap.kind != "omission"]
            gaps = gaps or [gap for gap in own[hit.address] if hit.path and _touches(gap, hit)]
            if gaps and not certain.sources_of(hit):
                undecided.append((hit, min(gaps, key=lambda gap: gap.entity.address != hit.address)))
            else:
                failures.append(hit)
        return failures, undecided

    def _results(
        self, doubts: list[Exposure], *, whole_stack: bool
    ) -> tuple[ResultIndex[Gap], ResultIndex[None]]:
        """The findings that may be due to a gap, and the findings that stand whatever fills it."""
        possible: ResultIndex[Gap] = ResultIndex()
        certain: ResultIndex[None] = ResultIndex()
        seen = set()
        for gap, reads in doubts:
            check_deadline()
            for read in reads:
                if read.head is None:
                    possible.add(None, gap, surely=False)
                    continue
                pins = self._pins(read, gap)
                key, solutions = self._solve_body(self._as_sent, read.guards[0], pins)
                is_new = (key, read.head) not in seen
                seen.add((key, read.head))
                for bound, _ in solutions if is_new or len(solutions) == 1 else ():
                    possible.add(self._as_sent.result(read.head, bound), gap, surely=False)
                for scope in (pins, {}) if whole_stack else (pins,):
                    if not self._surely_holds(read.guards[0], scope):
                        continue
                    key, solutions = self._solve_body(self._marked, read.guards[0], scope)
                    for bound, is_sure in () if (key, read.head) in seen else solutions:
                        if is_sure:
                            certain.add(self._marked.result(read.head, bound), None, surely=True)
                    seen.add((key, read.head))
        return possible, certain

    def _surely_holds(self, body: int, pins: Pins) -> bool:
        _, solutions = self._solve_body(self._marked, body, self._like_marked.first(pins))
        return any(is_sure for _, is_sure in solutions)


def _grouped(reads: list[Read], length: int, only_part: int | None) -> list[list[list[Read]]]:
    """By the body and the keys that bring them to a gap, and then in groups that can be judged as one."""
    by_body: dict[object, dict[object, list[Read]]] = defaultdict(lambda: defaultdict(list))
    for read in reads:
        if only_part in (None, read.part):
            body = (read.part, read.guards[:1], read.head, read.keys[:length])
            collection = (len(read.pattern), read.depth) if _asks_if_set(read, length) else None
            by_body[body][read.linked_from, collection].append(read)
    return [list(groups.values()) for groups in by_body.values()]


def _asks_if_set(read: Read, length: int) -> bool:
    """Whether that is all that the read asks of a collection around a gap, whose path has this length."""
    return read.depth <= Depth.SET and len(read.pattern) < length


def _is_own_value(gap: Gap, hit: Hit) -> bool:
    return gap.entity.address == hit.address and gap.kind in ("value", "text", "read_only", "origin")


def _touches(gap: Gap, hit: Hit) -> bool:
    shared = min(len(hit.path), len(gap.hole.path))
    return _is_own_value(gap, hit) and hit.path[:shared] == gap.hole.path[:shared]


def _bears_on(gap: Gap, hit: Hit) -> bool:
    """An unknown elsewhere in the resource softens a finding only if OPA was told that it is not set."""
    may_be_unset = gap.kind == "value" and not gap.hole.is_set
    return may_be_unset or _touches(gap, hit) or not _is_own_value(gap, hit)


def _undecided(rule: str, gap: Gap, finding: Hit | None) -> Hit:
    """The gap, reported on the resource of the finding that it puts in doubt, or else on its own."""
    address = finding.address if finding and finding.address else gap.entity.address
    holder = (gap.source or gap.entity).address
    path = gap.hole.path if holder == address else finding.path if finding else ()
    return Hit(
        rule,
        "unknown",
        f"Cannot be decided: {_explain(gap, address)}",
        address or None,
        path,
        related=() if holder == address else (holder,),
        causes=gap.hole.causes,
        severity=finding.severity if finding else None,
    )


def _on_entries(rule: str, findings: Iterable[tuple[Hit, Gap]]) -> Iterator[Hit]:
    """Those that `_undecided` moves from an entry to a gap outside it, each at its own place."""
    for finding, gap in findings:
        entry, hit = entry_of(finding.path), _undecided(rule, gap, finding)
        shared = min(len(entry), len(hit.path))
        if entry[:shared] != hit.path[:shared]:
            yield replace(hit, path=finding.path, gap_path=hit.path)


def _explain(gap: Gap, address: str) -> str:
    if gap.reason:
        return gap.reason
    holder = (gap.source or gap.entity).address
    subjects = sorted({cause.subject for cause in gap.hole.causes} - {f"{holder}.{dotted(gap.hole.path)}"})
    named = ", ".join(subjects[:_MOST_CAUSES_NAMED]) + (" and more" if subjects[_MOST_CAUSES_NAMED:] else "")
    because = f" (it depends on {named})" if named else ""
    attribute = dotted(gap.hole.path) or "the content"
    what = attribute if holder == address else f"{attribute} of {holder}"
    if gap.kind in ("instance", "linked_instance", "pick"):
        return f"the number of instances of {holder} is unknown{because}"
    if gap.kind == "key":
        return f"the key of {holder} is unknown{because}"
    if gap.kind == "read_only":
        return f"{what} is known only after deployment"
    if gap.kind == "link":
        return f"it is unknown what {what} refers to{because}"
    return f"{what} is unknown{because}"
