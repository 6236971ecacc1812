"""From policy sets to a program. Each set is compiled once for each digest."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from policy_gate.disk import Cache
from policy_gate.errors import GateError, PolicyError
from policy_gate.model.policy import BUILTIN, PolicySet, Rule
from policy_gate.model.stack import Json
from policy_gate.rego.compile.remedies import remedy_from
from policy_gate.rego.compile.shipped import read_shipped_set
from policy_gate.rego.compile.stored import CompiledSet, Member, digest_of, shown_path
from policy_gate.rego.opa.binary import identity_of
from policy_gate.rego.program.model import RULE_NAMES_HINT, Code, Found, Program, ReadSets
from policy_gate.rego.reads.readset import ReadSet

if TYPE_CHECKING:
    from policy_gate.rego.compile.compiler import Compiler

Meanwhile: TypeAlias = Callable[[], AbstractContextManager[None]]

_CACHE_KIND = "compiled"


def compile_program(
    sets: Sequence[PolicySet],
    library: PolicySet,
    opa: Callable[[], Path],
    cache: Cache,
    meanwhile: Meanwhile,
    *,
    need_rules: bool,
    parameters: Mapping[str, Json] | None = None,
) -> Program:
    """`opa` is called only if some set has to be compiled or looked up in the cache.

    `meanwhile` is entered around each compilation, much of which is waiting for `opa`.
    """
    members: dict[str, Member] = {}
    takes_any = any(
        b"parameter" in text for each in sets if each.source != BUILTIN for text in each.files.values()
    )
    texts = {
        name: value for name, value in (parameters or {}).items() if takes_any and '"' in json.dumps(value)
    }
    for policy_set in sets:
        member = Member.of(policy_set, parameters=texts)
        if member.digest not in members or members[member.digest].policy_set.failure_mode == "WARN":
            members[member.digest] = member
    shared = Member.of(library, is_library=True)
    store = _Store(list(members.values()), shared, opa, cache, meanwhile)
    compiled = {member: store.get(member) for member in members.values()}
    used = {namespace for each in compiled.values() for namespace in each.uses}
    if need_rules:
        _require_rules(compiled, used)
    if shared.namespace in used:
        compiled[shared] = store.get(shared)
    return _program(compiled, shared)


class _Store:
    def __init__(
        self,
        members: list[Member],
        library: Member,
        opa: Callable[[], Path],
        cache: Cache,
        meanwhile: Meanwhile,
    ) -> None:
        self._members, self._library, self._opa, self._cache = members, library, opa, cache
        self._meanwhile = meanwhile
        for member in (*members, library):
            if saved := read_shipped_set(member.key(library)) or self._cached(member):
                member.compiled = CompiledSet.from_bytes(saved)

    def get(self, member: Member) -> CompiledSet:
        if member.compiled is None:
            compiler = self._compiler  # its imports come first, so that `opa` starts the sooner
            with self._meanwhile():
                member.compiled, is_closed = compiler.compile(member)
            self._cache.put(_CACHE_KIND, self._key(member, is_closed=is_closed), member.compiled.to_bytes())
        return member.compiled

    def _cached(self, member: Member) -> bytes | None:
        keys = (self._key(member, is_closed=is_closed) for is_closed in (True, False))
        return next(filter(None, (self._cache.get(_CACHE_KIND, key) for key in keys)), None)

    def _key(self, member: Member, *, is_closed: bool) -> str:
        company = [] if is_closed else [other.digest for other in self._members]
        return digest_of((member.key(self._library), identity_of(self._opa()), *company))

    @cached_property
    def _compiler(self) -> "Compiler":
        from policy_gate.rego.compile.compiler import Compiler

        return Compiler(self._members, self._library, self._opa(), self._cache)


def _require_rules(compiled: dict[Member, CompiledSet], used: set[tuple[str, ...]]) -> None:
    if not compiled:
        raise PolicyError("No policy set was given, so no rule was loaded")
    has_any = any(each.rules for each in compiled.values())
    for member, each in compiled.items():
        if not each.rules and not (has_any and member.namespace in used):
            near = next(
                (notice for notice in _warnings(member, each) if notice.hint == RULE_NAMES_HINT), None
            )
            message = f"No rule was found in {member.policy_set.source}"
            if near:
                raise PolicyError(f"{message}: {near.message}", near.hint, near.file, near.line)
            raise PolicyError(message, RULE_NAMES_HINT)


def _program(compiled: dict[Member, CompiledSet], library: Member) -> Program:
    program = Program("", {}, ReadSets(), [], {}, [], Code())
    for member, each in compiled.items():
        program.code.units += member.shown(each.units)
        program.code.data.update(member.mounted(each.data))
    sets = {member: each for member, each in compiled.items() if member is not library}
    claims = Counter(
        rule_id for each in sets.values() for rule_id in {found.fields["id"] for found in each.rules}
    )
    labels = _labels(list(sets))
    for member, each in sets.items():
        program.warnings += _warnings(member, each)
        program.tests += [test._replace(file=shown_path(member.policy_set, test.file)) for test in each.tests]
        for at, (found, reads) in enumerate(zip(each.rules, each.reads, strict=True)):
            rule_id = found.fields["id"]
            if claims[rule_id] > 1 and not found.has_own_id:
                rule_id = f"{labels[member]}.{rule_id}"
            rule = _rule(rule_id, found, member.policy_set)
            if (other := program.rules.setdefault(rule_id, rule)) is not rule:
                message = f'The rule id "{rule_id}" is already used at {other.file}:{other.line}'
                raise PolicyError(message, "Give each rule an id of its own.", rule.file, rule.line)
            program.entries[rule_id], program.reads.saved[rule_id] = found.entry, reads
            if saved := each.given.get(str(at)):
                program.given[rule_id] = member.parameters, ReadSet.from_json(saved)
            program.warnings += [
                PolicyError(f"Rule {rule_id}: {text}", None, rule.file, rule.line) for text in found.remarks
            ]
    program.warnings += _kept_apart(program, sets)
    program.digest = digest_of((*(member.key(library) for member in sets), *program.rules))
    return program


def _kept_apart(program: Program, sets: dict[Member, CompiledSet]) -> Iterator[GateError]:
    """conftest would add such a definition to its namesake in the other set."""
    claims = Counter(path for each in sets.values() for path in each.rule_paths)
    shared = {(*member.namespace, *path) for member in sets for path in claims if claims[path] > 1}
    if not shared:
        return
    used = program.code.reachable(path for entry in program.entries.values() for path in entry.paths)
    read = shared.intersection(unit.path for unit in used)
    names = {path[1:] for path in read}
    idle = {path for path in shared - read if path[1:] in names}
    for unit in {unit.path: unit for unit in program.code.units if unit.path in idle}.values():
        message = f"No rule reads this data.{'.'.join(unit.path[1:])}, since another policy set has its own"
        hint = "Sets are not merged. To add to that one, put both files in one set."
        yield PolicyError(message, hint, unit.file, unit.rows[0])


def _rule(rule_id: str, found: Found, policy_set: PolicySet) -> Rule:
    fields = {key: tuple(value) if isinstance(value, list) else value for key, value in found.fields.items()}
    fields.update(
        id=rule_id,
        remedies=tuple(map(remedy_from, found.fields.get("remedies", ()))),
        source=policy_set.source,
        file=shown_path(policy_set, found.fields["file"]),
        advisory=found.fields["advisory"] or policy_set.failure_mode == "WARN",
    )
    return Rule(**fields)  # type: ignore[arg-type]


def _labels(members: list[Member]) -> dict[Member, str]:
    """For each set the shortest end of its source that no other set's has."""
    words = {
        member: re.findall(r"[\w-]+", re.sub(r"\.(rego|zip|tgz|tar\.gz)$", "", member.policy_set.source))
        for member in members
    }
    for length in range(1, max(map(len, words.values()), default=0) + 1):
        labels = {member: ".".join(each[-length:]) or "policies" for member, each in words.items()}
        if len(set(labels.values())) == len(members):
            return labels
    return {member: member.digest[:8] for member in members}


def _warnings(member: Member, compiled: CompiledSet) -> Iterator[GateError]:
    for message, hint, file, line in compiled.warnings:
        yield PolicyError(message, hint, file and shown_path(member.policy_set, file), line)
