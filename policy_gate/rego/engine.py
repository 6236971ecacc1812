"""The one door to OPA: compile policy sets, and evaluate them on stacks."""

import os
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import Self

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.disk import Cache
from policy_gate.limits import enforcing
from policy_gate.model.policy import Evaluation, PolicySet
from policy_gate.model.stack import Json, Stack
from policy_gate.rego.compile.combine import compile_program
from policy_gate.rego.compile.stored import digest_of
from policy_gate.rego.evaluation import StackRun
from policy_gate.rego.input.dialect import expected_by
from policy_gate.rego.input.document import build_input, group_rules
from policy_gate.rego.judge.coverage import loops_of
from policy_gate.rego.opa.binary import find_opa
from policy_gate.rego.opa.client import Client, Endpoint, importing_meanwhile
from policy_gate.rego.opa.process import OwnOpa
from policy_gate.rego.opa.sidecar import Sidecar
from policy_gate.rego.program.assemble import Assembly, assemble
from policy_gate.rego.program.model import Program, RegoTestOutcome

_REMEMBERED_PROGRAMS = 4
_SHORTEST_LOAD_SECONDS = 15

_engines: "weakref.WeakSet[Engine]" = weakref.WeakSet()


class Engine:
    """Safe to use from threads, and from children forked after `preload`, which never stop OPA."""

    def __init__(self, settings: Settings, environment: Environment, cache: Cache) -> None:
        self._settings, self._environment, self._cache = settings, environment, cache
        self._lock = threading.Lock()
        self._own: OwnOpa | None = None
        self._sidecar: Sidecar | None = None
        self._assemblies: dict[str, Assembly] = {}  # by program digest
        _engines.add(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> None:
        """Get the gate's own OPA ready to start, unless a sidecar is configured."""
        self._started()

    def compile(self, sets: Sequence[PolicySet], library: PolicySet, *, need_rules: bool = True) -> Program:
        """Needs no running OPA. Without `need_rules`, a set may hold only helpers and their tests."""
        parameters = self._settings.parameters.as_input()
        meanwhile = importing_meanwhile if self._sidecar else nullcontext
        with enforcing(self._settings.limits):
            return compile_program(
                sets,
                library,
                lambda: self._opa,
                self._cache,
                meanwhile,
                need_rules=need_rules,
                parameters=parameters,
            )

    def preload(
        self, program: Program, rule_ids: Iterable[str] | None = None, *, lasting: bool = False
    ) -> None:
        """Load these rules now, or all. Call it before many stacks; one stack alone loads only what it needs.

        For a `lasting` program, nothing more is written to OPA unless OPA loses it.
        """
        wanted = set(program.rules if rule_ids is None else rule_ids)
        if wanted:  # a set of helpers alone has nothing to answer with
            self._started().load(self._assembly(program, wanted), lasting=lasting)

    def unload(self, program: Program) -> None:
        """Take a preloaded program out of OPA. Whoever still uses it loads it again."""
        self._started().remove(self._assembly(program, program.rules).name)

    def evaluate(
        self,
        program: Program,
        stack: Stack,
        rule_ids: Iterable[str],
        context: Mapping[str, Json],
        *,
        printing: bool = True,
    ) -> Evaluation:
        """Rules that break are among the evaluation's errors. Trouble with OPA itself raises `OpaError`."""
        rule_ids = list(rule_ids)
        parameters = context.get("parameters") or {}
        reads = {
            rule_id: program.reads_with(rule_id, parameters)
            for rule_id in program.reads.for_types(rule_ids, stack.types())
        }
        if not reads:
            if self._settings.opa_url:  # a sidecar that is down is an error, whatever the stack holds
                self.preload(program)
            return Evaluation()
        sidecar, assembly = self._started(), self._assembly(program, reads, rule_ids)
        if not sidecar.has_loaded(assembly):
            sidecar.load(assembly, chores=_preparing(program, reads))
        run = StackRun(sidecar, assembly, program, stack, context, self._settings.limits)
        for group in group_rules(stack, context, reads):
            run.run(build_input(stack, context, *group), list(group.reads), printing=printing)
        return run.evaluation

    def run_tests(self, program: Program) -> list[RegoTestOutcome]:
        from policy_gate.rego.compile.sandbox import Sandbox
        from policy_gate.rego.testing import run_tests

        limits = self._settings.limits
        with enforcing(limits):
            return run_tests(program, Sandbox(self._opa, self._cache), self._started(), limits.policy_seconds)

    def is_healthy(self) -> bool:
        sidecar = self._started() if self._settings.opa_url else self._sidecar
        return sidecar is not None and sidecar.is_healthy()

    def close(self) -> None:
        with self._lock:
            own, sidecar, self._own, self._sidecar = self._own, self._sidecar, None, None
        if sidecar is not None:
            sidecar.close()
        if own is not None:
            own.close()

    @cached_property
    def _opa(self) -> Path:
        return find_opa(self._settings, self._environment)

    def _started(self) -> Sidecar:
        settings = self._settings
        with self._lock:
            if self._sidecar is None:
                if settings.opa_url:
                    endpoint = Endpoint.of_sidecar(settings.opa_url, settings)
                else:
                    self._own = OwnOpa(self._opa, self._environment, settings.limits.opa_bytes)
                    endpoint = Endpoint(self._own.url, self._own.token)
                client = Client(endpoint, max(settings.limits.policy_seconds, _SHORTEST_LOAD_SECONDS))
                self._sidecar = Sidecar(client, self._own)
            return self._sidecar

    def _assembly(self, program: Program, rule_ids: Iterable[str], selected: Iterable[str] = ()) -> Assembly:
        """OPA takes longer to compile a rule than to run it, so a first stack gets only its own rules.

        A second stack that needs others gets all that are `selected`, and a shared sidecar every rule.
        """
        wanted = set(rule_ids)
        with self._lock:
            assembly = self._assemblies.pop(program.digest, None)
            if assembly is None or not wanted <= assembly.entries:
                if assembly is not None:
                    wanted.update(assembly.entries, selected)
                everything = self._settings.opa_url
                entries = {
                    key: entry for key, entry in program.entries.items() if everything or key in wanted
                }
                units = program.code.reachable(path for entry in entries.values() for path in entry.paths)
                name = f"rules_{digest_of((program.digest, *entries))[:32]}"
                assembly = assemble(name, program.code, units, entries)
            self._assemblies[program.digest] = assembly
            if len(self._assemblies) > _REMEMBERED_PROGRAMS:
                del self._assemblies[next(iter(self._assemblies))]
            return assembly


def _preparing(program: Program, rule_ids: Iterable[str]) -> Iterator[None]:
    """Work out, a rule at a time, what is the same for every stack. Else its first use does."""
    for rule_id in rule_ids:
        expected_by(program.reads[rule_id], is_plan=False)
        loops_of(program.reads[rule_id], len(program.entries[rule_id].parts))
        yield


def _renew_locks() -> None:
    """The thread that held a lock at the fork does not exist in the child."""
    for engine in _engines:
        engine._lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_locks)
