"""Which resources a rule applies to, whether they pass or fail.

    some bucket in input.resources.bucket
    not has_policy(bucket)

applies to buckets, which it goes through one by one. It only consults policies. A rule that goes through
every type applies to those that its conditions let through, when all their arguments are unknown.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

from policy_gate.model.coverage import ResourceKind
from policy_gate.model.policy import Hit
from policy_gate.model.stack import AttributePath, Entity, Json, Stack
from policy_gate.rego.input.document import old_names_asked
from policy_gate.rego.input.registries import provider_of, registries_of
from policy_gate.rego.input.uncertain import UNDEFINED, UNKNOWN, Vague
from policy_gate.rego.judge.futile import Futility
from policy_gate.rego.judge.guards import GuardEvaluator
from policy_gate.rego.reads.builtins import UNFOLLOWED
from policy_gate.rego.reads.places import reported_keys
from policy_gate.rego.reads.readset import Read, ReadSet, Row, Rows
from policy_gate.rego.reads.shape import Key, Pattern, place_of
from policy_gate.rego.reads.state import Depth

_ALLOWANCE = 256
_MOST_TRIED = 4  # resources of one kind, for a rule that tells them apart by address
_BY_TYPE = ("resources", "resource")  # the views that file resources under their type
_FOREIGN = Entity("resources", "zz_zz.zz", "zz_zz", "zz", "", {})  # of a type that no rule means
_PLACE = ("address", "module", "module_address", "provider")
_IDENTITY = (*_PLACE, "type", "name", "mode", "index", "provider_name")
_OF_MODULES = ("resources", "child_modules", "root_module")


class _Loop(NamedTuple):
    """A place where a rule takes one resource after another."""

    read: Read
    length: int  # of the part of its pattern that leads to one resource
    depth: int | None  # of the modules whose resources are there; None for all
    reads_arguments: bool
    is_reported: bool  # the body's finding names that resource

    @property
    def view(self) -> Key | None:
        return self.read.pattern[0]


class _Reach(NamedTuple):
    by_type: Mapping[Pattern, list[_Loop]]  # by their view and the one type that they take
    sweeps: list[_Loop]  # over every type
    reads_context: bool  # so a parameter, say, may keep it from applying
    at_once: list[Read]  # of everything, as in `walk(input)`: only the types it names tell what it is about
    tests_place: bool  # so a sweep may take a type in one module or provider configuration, and not another


_known: WeakKeyDictionary[ReadSet, _Reach] = WeakKeyDictionary()


class Applicability:
    def __init__(self, stack: Stack, context: Mapping[str, Json]) -> None:
        self._stack, self._entities = stack, stack.entities
        self._context = {key: UNKNOWN if value is None else value for key, value in context.items()}
        is_trimmed = stack.plan is not None and not stack.plan.get("configuration")
        self._absent = ("configuration",) if is_trimmed else ()  # the other views are always made
        # What is counted is not deleted, and a template alone is all new.
        is_new = stack.plan is None and stack.changes is None
        self._changes = [_partly({"actions": ["create"], "before": None})]
        self._changes += [] if is_new else [_partly({"actions": [one]}) for one in ("update", "no-op")]
        self._members: dict[ResourceKind, list[Entity]] = defaultdict(list)
        for entity in stack.entities.values():
            if entity.section == "resources":
                self._members[ResourceKind.of(entity)].append(entity)
        # Some views of a plan show the resources of each depth apart.
        self._alike: dict[tuple[str, int], list[ResourceKind]] = defaultdict(list)
        for kind in self._members:
            self._alike[kind.type, len(kind.calls)].append(kind)

    def kinds(
        self, reads: ReadSet, parts: int, hits: Iterable[Hit], futility: Futility
    ) -> frozenset[ResourceKind]:
        """`parts` is how many of the rule's documents hold findings. What it fails, it applies to."""
        reach = loops_of(reads, parts)
        failed = (self._entities.get(hit.address or "") for hit in hits if hit.status == "fail")
        found = {ResourceKind.of(one) for one in failed if one and one.section == "resources"}
        for kinds in ([kind] for kind in self._members) if reach.tests_place else self._alike.values():
            if not found.isdisjoint(kinds) or self._reaches(reads, reach, kinds[0], futility):
                found.update(kinds)
        return frozenset(found)

    def _reaches(self, reads: ReadSet, reach: _Reach, kind: ResourceKind, futility: Futility) -> bool:
        members = self._members[kind]
        present_name = members[0].type  # only our own view knows it
        for view, type in {("resources", present_name), ("resources", kind.type), ("resource", kind.type)}:
            for loop in reach.by_type.get((view, type), ()):
                if futility.rules_out(loop.read.guards):
                    continue
                if not reach.reads_context or self._can_hold(reads, loop, type, None):
                    return True
        is_old = kind.type != present_name and reach.sweeps
        old = old_names_asked({kind.type: present_name}, reads, self._context) if is_old else ()
        takes_all_at_once = not all(futility.rules_out(read.guards) for read in reach.at_once)
        return (takes_all_at_once and kind.type in reads.names) or any(
            self._sweeps_up(reads, loop, type, members)
            for loop in reach.sweeps
            if loop.depth in (None, len(kind.calls)) and loop.view not in self._absent
            if not futility.rules_out(loop.read.guards)
            for type in ((present_name, *old) if loop.view == "resources" else (kind.type,))
        )

    def _sweeps_up(self, reads: ReadSet, loop: _Loop, type: str, members: Sequence[Entity]) -> bool:
        if not any(self._can_hold(reads, loop, type, one) for one in members[:_MOST_TRIED]):
            return False
        if type in reads.names:
            return True
        # Counting every resource checks none of them, and a test that we cannot evaluate may be on the type.
        is_doubtful = not loop.reads_arguments or _is_opaque(reads.rows, loop.read.guards)
        if not is_doubtful:
            return True
        beside = (_foreign_beside(one) for one in members[:_MOST_TRIED])
        return not any(self._can_hold(reads, loop, one.type, one) for one in beside)

    def _can_hold(self, reads: ReadSet, loop: _Loop, type: str, entity: Entity | None) -> bool:
        """Whether the conditions around the loop can hold for the entity, or else for any of the type."""
        if loop.view in _BY_TYPE or entity is None:
            return self._holds_with(reads.rows, loop, type, entity, {})
        registries = registries_of(reads, self._stack, self._context)
        # A rule on the deletion of a type that it singles out does know that type.
        changes = [UNKNOWN] if type in reads.names else self._changes
        return any(
            self._holds_with(reads.rows, loop, type, entity, {"provider_name": name, "change": change})
            for name in {provider_of(entity, registry) for registry in registries}
            for change in changes
        )

    def _holds_with(
        self, rows: Rows, loop: _Loop, type: str, entity: Entity | None, planned: dict[str, Json]
    ) -> bool:
        read = loop.read
        path: AttributePath
        item: Json
        if loop.view in _BY_TYPE:
            key = () if entity is None else (entity.address if loop.view == "resources" else entity.name,)
            path, item = (str(loop.view), type, *key), UNKNOWN
            if entity and loop.view == "resources":
                item = _partly(
                    {"address": entity.address, "module": entity.module, "provider": entity.provider}
                )
        else:
            assert entity is not None
            path = _path_to(entity, read.pattern[: loop.length])
            if any(key not in (None, step) for key, step in zip(read.pattern, path, strict=False)):
                return False
            names = {"type": type, "address": entity.address, "name": entity.name, **planned}
            item = _partly({"mode": "managed", "module_address": entity.module or UNDEFINED, **names})
        for at in range(len(path) - 1, 0, -1):
            step = path[at]
            is_own_module = at == len(path) - 2 and path[at - 2] == "child_modules"
            module = {"address": entity.module} if entity and is_own_module else {}
            item = _partly({**module, step: item}) if isinstance(step, str) else [item, UNKNOWN]
        guards = GuardEvaluator(rows, _partly({path[0]: item, "context": self._context}))
        keys = list(zip(read.keys, path, strict=False))
        pins = {row: (key,) for row, key in keys if rows[row].op == "var"}
        computed = [(row, key) for row, key in keys if rows[row].op not in ("var", "const")]
        return any(
            all(guards.result(row, bound) == key for row, key in computed)
            for bound, _ in guards.solve(read.guards, pins, _ALLOWANCE)
        )


def _foreign_beside(resource: Entity) -> Entity:
    address = f"{resource.module}.{_FOREIGN.address}".lstrip(".")
    return replace(
        _FOREIGN, address=address, module=resource.module, provider=resource.provider, provider_source="zz/zz"
    )


def _path_to(resource: Entity, pattern: Pattern) -> AttributePath:
    """Where a view of a plan would have it, if it were the first of each list."""
    calls = iter(ResourceKind.of(resource).calls)
    is_configuration = pattern[0] == "configuration"  # in which it is module_calls[name].module
    return tuple(
        next(calls) if is_configuration and at % 3 == 0 and 0 < at < len(pattern) - 1 else key or 0
        for at, key in enumerate(pattern)
    )


def _partly(known: dict[Json, Json]) -> Vague:
    return Vague(defined=True, known_part=known)


def loops_of(reads: ReadSet, parts: int) -> _Reach:
    if reads not in _known:
        _known[reads] = _reach_of(reads, parts)
    return _known[reads]


def _reach_of(reads: ReadSet, parts: int) -> _Reach:
    bodies: dict[tuple[int, ...], list[Read]] = defaultdict(list)
    for read in reads.reads:
        if read.part < parts:
            bodies[read.guards[:1]].append(read)
    by_type: dict[Pattern, list[_Loop]] = defaultdict(list)
    sweeps: list[_Loop] = []
    at_once: list[Read] = []
    for body in bodies.values():
        found = list(_loops_in(body, reads.rows))
        # Inner loops only consult, unless there is no outer one, as in `count(offenders) > 0`.
        outermost = min((len(loop.read.guards) for loop in found), default=0)
        for loop in (loop for loop in found if loop.is_reported or len(loop.read.guards) == outermost):
            is_typed = loop.view in _BY_TYPE and loop.read.pattern[1] is not None
            (by_type[loop.read.pattern[:2]] if is_typed else sweeps).append(loop)
        at_once += () if found else filter(_holds_resources, body)
    reads_context = any(pattern[:1] == ("context",) for pattern, _ in reads.shapes)
    tested = (reads.rows[row] for loop in sweeps for row in reads.rows.under(loop.read.guards))
    tests_place = any(loop.view == "configuration" and loop.depth for loop in sweeps) or any(
        row.op == "const" and row.value in _PLACE for row in tested
    )
    return _Reach(by_type, sweeps, reads_context, at_once, tests_place)


def _loops_in(body: Sequence[Read], rows: Sequence[Row]) -> Iterator[_Loop]:
    # A rule that could not be followed has reads without keys, and no loop that we know of.
    places = [(read, *place) for read in body if read.keys and (place := place_of(read.pattern))]
    examined = {read.keys[:length] for read, length, _ in places if _is_of_arguments(read, length)}
    seen = set()
    for read, length, depth in places:
        keys = read.keys[:length]
        if (keys, read.guards) in seen:
            continue
        seen.add((keys, read.guards))
        is_reported = read.pattern[0] == "resources" and reported_keys(rows, read.head) == keys
        is_named = rows[keys[-1]].op == "const" and read.pattern[0] in _BY_TYPE
        # Any other key stands for a count, or comes from a link to a resource that is only consulted.
        if rows[keys[-1]].op == "var" or is_named or (is_reported and read.pattern[1] is not None):
            yield _Loop(read, length, depth, keys in examined, is_reported)


def _is_of_arguments(read: Read, length: int) -> bool:
    rest = read.pattern[length:]
    if not rest or rest == ("change",):
        return read.depth is Depth.FULL
    if rest[0] in _OF_MODULES:  # a walk tries each resource as a module too
        return read.pattern[0] == "resource"
    return read.pattern[0] == "resource" or (rest[0] not in _IDENTITY and rest[:2] != ("change", "actions"))


def _holds_resources(read: Read) -> bool:
    roots = (None, *_BY_TYPE, "resource_changes", "planned_values", "configuration")
    return read.depth is Depth.FULL and (not read.pattern or read.pattern[0] in roots)


def _is_opaque(rows: Rows, bodies: Iterable[int]) -> bool:
    """Whether any of the bodies tests, or goes through, a value that the guards cannot work out."""
    conditions = (
        rows[one] for row in rows.under(bodies) if rows[row].op == "all" for one in rows[row].arguments
    )
    return any(
        test.op in ("holds", "defined", "each") and _is_unfollowed(rows, rows[test.arguments[-1]])
        for test in conditions
    )


def _is_unfollowed(rows: Rows, term: Row) -> bool:
    while term.op == "get":
        term = rows[term.arguments[0]]
    return term.op == "unknown" or (term.op == "call" and term.value in UNFOLLOWED)
