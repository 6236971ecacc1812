"""From the syntax trees of a policy set to the read set of each rule."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from policy_gate.model.stack import Json
from policy_gate.rego.reads import access
from policy_gate.rego.reads.builtins import ORDERINGS, order
from policy_gate.rego.reads.definitions import DataDefinitions
from policy_gate.rego.reads.readset import Read, ReadSet, Row, Rows, texts_of
from policy_gate.rego.reads.shape import (
    ADDRESS_AT,
    CONFTEST_VIEWS,
    EXTRA_FIELDS,
    FIELD_AT,
    LINK_FIELDS,
    PLAN_WRAPPERS,
    TYPED_SECTIONS,
    VIEWS,
    Key,
    never_supplied,
)
from policy_gate.rego.reads.sought import holds_expressions, sought_by, takes_all
from policy_gate.rego.reads.state import (
    Access,
    Branch,
    Depth,
    RuleScope,
    State,
    StepBudget,
    UnfollowableError,
)
from policy_gate.rego.reads.strays import strays
from policy_gate.rego.reads.terms import RegoSet, Term, const, location, paired
from policy_gate.rego.reads.walks import is_elsewhere, settle_walks
from policy_gate.rego.tree import DataPath, Module, nodes_in

_STEPS = 120_000
_WIDEST_TABLES = (512, 4)  # if the first costs too many steps, the second is less exact but cheaper
_MESSAGE_KEYS = ("message", "msg", "err_msg")
_REFERENCE = re.compile(r"\$\{[\w%]|^(var|local|module|data)\.")
_AS_TEXT = {"depends_on", "provider", "providers", "lifecycle", "type", "condition"}
_SEEKS_REFERENCE = (
    "looks for the text of a reference, where the gate gives its value, so it may find nothing. "
    "Compare the values, or follow the link with tf.refs."
)
_ONLY_OWN_KEYS = (
    "reads all of input, which then holds only the gate's own keys. "
    "For another view, name it, as in walk(input.planned_values) or walk(input.resource)."
)


class _Body(NamedTuple):
    """One way in which the rule can return a result."""

    state: State
    head: Term  # the result
    part: int  # which of the rule's documents returns it


def analyse(
    modules: Iterable[Module],
    entries: Mapping[str, Sequence[DataPath]],
    data: Mapping[str, Json] | None = None,
    parameters: Mapping[str, Json] | None = None,
) -> dict[str, ReadSet]:
    """The modules must be resolved. `entries` has the paths under `data` that make up each rule.

    The result holds only for runs with these `parameters`, which are taken for constants.
    """
    modules = list(modules)
    definitions = DataDefinitions(modules, data or {})
    scope = RuleScope(StepBudget(), parameters=const(dict(parameters or {})))
    found = {rule: _analyse_rule(definitions, scope, paths) for rule, paths in entries.items()}
    named = {node["value"] for one in modules for node in nodes_in(one.rules) if node.get("type") == "string"}
    read_sets = {rule: reads or _everything(named) for rule, reads in found.items()}
    names_severity = "severity" in named or '"severity"' in json.dumps(data)
    for reads in read_sets.values():
        reads.names_severity = names_severity
    return read_sets


def _analyse_rule(
    definitions: DataDefinitions, scope: RuleScope, paths: Sequence[DataPath]
) -> ReadSet | None:
    for widest_table in _WIDEST_TABLES:
        scope.budget.steps, scope.budget.widest_table = _STEPS, widest_table
        try:
            return _read_set(definitions, State(scope, {}), paths)
        except (UnfollowableError, RecursionError):
            definitions.misses.take_notes()  # half a rule proves nothing
        finally:
            if widest_table != _WIDEST_TABLES[0]:
                definitions.forget_values()
    return None


def _everything(named: set[str]) -> ReadSet:
    reads = [
        Read((), Depth.FULL, True),
        *(Read((view,), Depth.FULL, True) for view in (*VIEWS, *PLAN_WRAPPERS) if view in named),
    ]
    for section in TYPED_SECTIONS:
        fields = [field for field in (*EXTRA_FIELDS, *LINK_FIELDS) if field in named]
        reads += [Read((section, None, None, field), Depth.FULL, True) for field in fields]
    warning = "is too intricate to follow, so every unknown value leaves it undecided"
    return ReadSet(tuple(reads), warnings=(warning,))


def _read_set(definitions: DataDefinitions, start: State, paths: Sequence[DataPath]) -> ReadSet:
    bodies: list[_Body] = []
    is_silent_when_undefined = True
    for part, path in enumerate(paths):
        is_silent_when_undefined &= path[-1] != "hook_result"
        for outcome in definitions.document(start, tuple(path)):
            results = _results(*outcome)
            if path[-1] == "exception":  # it works like a negation
                results = [(_counted(state), head) for state, head in results]
            bodies += [_Body(_with_pairs(settle_walks(state)), head, part) for state, head in results]
    table = _Table()
    reads = dict.fromkeys(
        table.read(one, state, head, part) for state, head, part in bodies for one in state.accesses
    )
    rows, notes = Rows(table.rows), definitions.misses.take_notes()
    for read in list(reads):
        sought = list(sought_by(read, rows))
        for pattern in sought:
            keys = tuple(table.row(const(key)) for key in pattern)
            reads[read._replace(pattern=pattern, depth=Depth.FULL, keys=keys, linked_from=None)] = None
        if not read.pattern and takes_all(read) and not sought:
            notes.append(_ONLY_OWN_KEYS)
    notes += [_SEEKS_REFERENCE] if _seeks_reference(reads, rows) else []
    notes += [*_warnings(reads), *map(str, strays(reads, rows))]
    needs = [_needed_type(body.state) for body in bodies]
    is_provable = is_silent_when_undefined and bodies and None not in needs
    return ReadSet(
        _merged(reads, table),
        tuple(table.rows),
        frozenset(filter(None, needs)) if is_provable else None,
        tuple(dict.fromkeys(notes)),
    )


def _merged(reads: Iterable[Read], table: "_Table") -> tuple[Read, ...]:
    """One read for all those of a resource's field that differ only in their inner bodies.

    Helpers that call helpers reach one attribute in thousands of ways, which share nearly all their steps.
    Reads of a resource itself stay apart, because coverage tells loops by their bodies.
    """
    alike: dict[Read, list[Read]] = defaultdict(list)
    for read in reads:
        is_field = len(read.pattern) > FIELD_AT and read.pattern[0] not in ("planned_values", "configuration")
        alike[read._replace(guards=read.guards[:1]) if is_field else read].append(read)
    merged = []
    for group in alike.values():
        shortest = min(group, key=lambda read: len(read.guards))
        has_others = len(group) > 1 and len(shortest.guards) > 1
        fork = table.fork([read.guards[1:] for read in group]) if has_others else None
        merged.append(shortest._replace(fork=fork))
    return tuple(merged)


def _warnings(reads: Iterable[Read]) -> Iterator[str]:
    for read in reads:
        if lack := never_supplied(read.pattern):
            yield str(lack)
        elif read.depth is Depth.FULL and holds_expressions(read.pattern):
            yield "reads whole parts of input.configuration, where a template gives values and no references."


def _seeks_reference(reads: Collection[Read], rows: Rows) -> bool:
    """Meta-arguments such as `depends_on` do hold their references as text."""
    patterns = [read.pattern for read in reads if read.pattern and read.pattern[0] in CONFTEST_VIEWS]
    has_text = any(not _AS_TEXT.isdisjoint(pattern[2:]) for pattern in patterns)
    tested = rows.under({row for read in reads for row in read.guards}) if patterns and not has_text else ()
    return any(map(_REFERENCE.search, texts_of(rows[row] for row in tested)))


def _counted(state: State) -> State:
    return state._replace(accesses=tuple(one._replace(counted=True) for one in state.accesses))


def _results(state: State, document: Term) -> list[Branch]:
    """Each body that can give the rule a result, with that result read."""
    results = []
    for chosen, value in access.force(state, document):
        if value.op not in ("lazy", "array", "set") and not isinstance(value.value, list | RegoSet):
            results.append(_read_result(chosen, value))
            continue
        for found, key, member in access.iterate(chosen, value, keyed=False):
            if value.op == "lazy" and value.value.kind == "object":
                found, _ = access.consume(found, Term("array", (key, member)), Depth.FULL)
                member = Term("unknown")
            results += [_read_result(*outcome) for outcome in access.force(found, member)]
    return results


def _read_result(state: State, result: Term) -> Branch:
    if result.op != "object":
        return access.consume(
            state, result, Depth.MESSAGE if result.op == "text" else Depth.FULL, spelt=False
        )
    pairs = []
    for key, value in result.pairs():
        if key.op == "const" and key.value == "extent":
            state = _describing(state, value)
            continue
        is_message = key.op == "const" and key.value in _MESSAGE_KEYS
        state, key = access.consume(state, key, Depth.FULL)
        state, value = access.consume(state, value, Depth.MESSAGE if is_message else Depth.FULL, spelt=False)
        pairs.append((key, value))
    return state, paired("object", pairs)


def _describing(state: State, extent: Term) -> State:
    """What a finding's extent reads must be sent, but like its message it leaves the finding certain."""
    inner, _ = access.consume(state.nested(), extent, Depth.FULL, spelt=False)
    return state.reading(
        Access(one.keys, Depth.MESSAGE) for one in inner.accesses if one.depth is not Depth.PRESENT
    )


def _constant_key(term: Term) -> Key | None:
    return term.value if term.op == "const" and type(term.value) in (str, int) else None


def _with_pairs(state: State) -> State:
    """A body that compares two resources of one type, as with `a != b`, depends on how many there are.

    So its loops count as `counted`, and a stand-in for an unknown number of instances leaves it undecided.
    """
    loops = [one for one in state.accesses if one.enumerates and not one.counted and one.keys[-1].op == "var"]
    variables = defaultdict(set)
    for one in loops:
        variables[tuple(map(_constant_key, one.keys))].add(one.keys[-1])
    paired = [one for one in loops if len(variables[tuple(map(_constant_key, one.keys))]) > 1]
    if not paired or not any(map(_tells_apart, state.conditions)):
        return state
    return state._replace(accesses=(*state.accesses, *(one._replace(counted=True) for one in paired)))


def _tells_apart(condition: Term) -> bool:
    """Whether the condition can require two entries to be different ones."""
    if condition.op == "holds":
        test = condition.args[0]
        is_comparison = test.op == "call" and test.value in ("neq", *ORDERINGS)
        return is_comparison and all(side.op != "const" for side in test.args)
    return condition.op == "not" or (
        condition.op in ("all", "any") and any(map(_tells_apart, condition.args))
    )


def _needed_type(state: State) -> str | None:
    """A type without which the body cannot hold."""
    for condition in state.conditions:
        subject = condition.args[-1] if condition.op in ("each", "defined", "holds") else condition
        match [_constant_key(key) for key in location(subject) or ()]:
            case [
                "resources" | "data_sources" | "providers" | "resource" | "data" | "provider",
                str(type),
                *_,
            ]:
                return type
        if subject.op == "call" and subject.value == "equal" and condition.op == "holds":
            for field, name in (subject.args, subject.args[::-1]):
                place = location(field) or ()
                keys = [_constant_key(key) for key in place]
                is_type = keys[::2] == ["resource_changes", "type"] and len(keys) == 3
                if (
                    is_type and name.is_scalar and not is_elsewhere(place[1])
                ):  # an argument may be called `type`
                    return str(name.value)
    return None


class _Table:
    """Lays terms out as rows, each distinct term once."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self._by_content: dict[object, int] = {}
        self._by_term: dict[Term, int] = {}
        self._bodies: dict[int, int] = {}

    def read(self, one: Access, body: State, head: Term, part: int) -> Read:
        if id(body) not in self._bodies:
            self._bodies[id(body)] = self.row(body.condition())
        link = access.link_behind(one.keys[ADDRESS_AT], "address") if len(one.keys) > ADDRESS_AT else None
        return Read(
            tuple(map(_constant_key, one.keys)),
            one.depth,
            one.counted and one.enumerates,
            tuple(map(self.row, one.keys)),
            (self._bodies[id(body)], *map(self.row, one.guards)),
            self.row(head),
            self.row(link[ADDRESS_AT]) if link else None,
            part,
            asked=sum(self._is_asked_for(one.keys, at) << at for at in range(len(one.keys)))
            if one.counted
            else 0,
        )

    def _is_asked_for(self, keys: tuple[Term, ...], at: int) -> bool:
        key = keys[at]
        if key.op == "get" and _constant_key(key.args[1]) == "address":  # of something that was met
            return False
        if key.op != "var" or key.within is None:
            return key.op not in ("var", "unknown")
        if (looped := location(key.within)) is None:
            return key.within.op != "mix"
        return [*map(self.row, looped)] != [*map(self.row, keys[:at])]

    def row(self, term: Term) -> int:
        if term not in self._by_term:
            is_opaque = term.op in ("lazy", "mix")
            arguments = () if is_opaque else tuple(map(self.row, term.args))
            value = term.value.kind if term.op == "lazy" else term.value
            content = term if term.op == "var" else (term.op, order(value), arguments)
            self._by_term[term] = self._number(content, Row(term.op, value, arguments))
        return self._by_term[term]

    def fork(self, ways: Sequence[tuple[int, ...]]) -> int:
        """The ways as a tree. Where one of them ends, those that go on can only ask for more."""
        onward = defaultdict(list)
        for way in () if () in ways else ways:
            onward[way[0]].append(way[1:])
        arguments = tuple(row for body, rests in onward.items() for row in (body, self.fork(rests)))
        return self._number(("fork", arguments), Row("fork", None, arguments))

    def _number(self, content: object, row: Row) -> int:
        if content not in self._by_content:
            self._by_content[content] = len(self.rows)
            self.rows.append(row)
        return self._by_content[content]
