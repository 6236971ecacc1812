"""The policies in use: refreshed from their sources, and kept loaded in OPA."""

import gc
import logging
import pickle
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from policy_gate.errors import GateError, OpaError, PolicyError, StorageError
from policy_gate.gate.checking.policies import Policies
from policy_gate.gate.pipeline import Pipeline
from policy_gate.model.policy import PolicySet
from policy_gate.model.result import Problem
from policy_gate.rego.opa.process import OwnOpa
from policy_gate.rego.program.model import Program
from policy_gate.service.logs import event
from policy_gate.service.metrics import Metrics
from policy_gate.service.schema import RuleList

_WATCH_SECONDS = 1
_RETRY_SECONDS = 2  # until there is a first good set
_OWN_OPA_START_SECONDS = 30


@dataclass(frozen=True)
class Version:
    number: int
    policies: Policies = field(repr=False)
    pickled: bytes = field(repr=False)
    listing: bytes = field(repr=False)  # the answer to GET /v1/rules


class PolicyKeeper:
    """`current` is replaced in one assignment, and only by a version that OPA has accepted."""

    def __init__(self, pipeline: Pipeline, own_opa: OwnOpa | None, metrics: Metrics) -> None:
        self._pipeline, self._own_opa, self._metrics = pipeline, own_opa, metrics
        self._stopped = threading.Event()
        self._loaded: dict[str, tuple[Program, weakref.ref[Version]]] = {}  # by the program's digest
        self._failure: str | None = None
        self.current: Version | None = None
        self.opa_is_up = False
        metrics.opa_up.set_function(lambda: self.opa_is_up)

    def start(self) -> None:
        """Raises if the policies are at fault. OBS or a sidecar may yet come up, so they are waited for."""
        try:
            self._update()
        except (StorageError, OpaError) as error:
            self._note_failure(error)
        else:
            self._note_success()
        self._watch_opa()
        interval = self._pipeline.settings.serve.refresh_seconds
        self._repeat(self._refresh, lambda: interval if self.current else min(interval, _RETRY_SECONDS))
        self._repeat(self._watch_opa, lambda: _WATCH_SECONDS)

    def stop(self) -> None:
        self._stopped.set()

    def _repeat(self, action: Callable[[], None], pause: Callable[[], float]) -> None:
        def loop() -> None:
            while not self._stopped.wait(pause()):
                action()

        threading.Thread(target=loop, daemon=True).start()

    def _refresh(self) -> None:
        try:
            with suppress(OpaError):  # the next refresh tries again
                self._unload_unused()
            self._update()
        except Exception as error:
            self._note_failure(error)
        else:
            self._note_success()

    def _unload_unused(self) -> None:
        """Each load recompiles all that OPA holds. A running check holds on to its version."""
        if len(self._loaded) > 1:
            gc.collect()  # so may a traceback
        for digest, (program, version) in list(self._loaded.items()):
            if version() is not None:
                continue
            if self._own_opa:
                self._own_opa.restart()  # OPA 1.17.0 to 1.18.0 never free what they have compiled
            else:
                self._pipeline.engine.unload(program)
            del self._loaded[digest]

    def _update(self) -> None:
        old, sets = self.current, self._fetch()
        if old is not None and _identity(sets) == _identity(old.policies.sets):
            return
        policies = self._pipeline.compile_policies(sets)
        if old is not None and _identity(self._fetch()) != _identity(sets):
            raise PolicyError("The policies changed while they were being read")
        self._await_own_opa()
        self._pipeline.engine.preload(policies.program, lasting=True)
        listing = RuleList.model_validate({"policies": policies.reports(), "rules": policies.describe()})
        policies.program.reads.forget()  # describing decodes every rule, and each worker would be sent that
        number = old.number + 1 if old else 1
        self.current = Version(number, policies, pickle.dumps(policies), listing.model_dump_json().encode())
        self._loaded[policies.program.digest] = (policies.program, weakref.ref(self.current))
        self._metrics.show_policies(policies.reports())
        event(
            "policies_loaded",
            policies={each.source: each.sha256 for each in sets},
            rules=len(policies.selection.rules),
            warnings=[str(warning) for warning in policies.warnings],
        )

    def _fetch(self) -> list[PolicySet]:
        return _without_local_paths(self._pipeline.fetch_policies(self._pipeline.settings.region))

    def _await_own_opa(self) -> None:
        deadline = time.monotonic() + _OWN_OPA_START_SECONDS
        while self._own_opa and not self._pipeline.engine.is_healthy() and time.monotonic() < deadline:
            try:
                self._own_opa.revive()
            except OpaError as error:
                raise GateError(error.message, error.hint) from None  # waiting will not mend it
            time.sleep(0.02)

    def _note_success(self) -> None:
        self._metrics.refreshes.labels("success").inc()
        self._metrics.last_refresh.set_to_current_time()
        self._metrics.stale.set(0)
        if self._failure is not None:
            event("policy_refresh_recovered")
        self._failure = None

    def _note_failure(self, error: Exception) -> None:
        """Each failure is counted, and each new cause logged."""
        problem = Problem.from_error(error)
        cause = str(error) if isinstance(error, GateError) else problem.message
        if cause != self._failure:
            kept = self.current is not None
            event("policy_refresh_failed", logging.ERROR, error=cause, hint=problem.hint, kept_last_good=kept)
        self._failure = cause
        self._metrics.refreshes.labels("failure").inc()
        self._metrics.stale.set(1)

    def _watch_opa(self) -> None:
        """A restarted OPA is empty, so being up means holding the policies."""
        version, cause = self.current, None
        try:
            if self._own_opa:
                self._own_opa.revive()
            if version is not None:
                self._pipeline.engine.preload(version.policies.program, lasting=True)
            elif not self._pipeline.engine.is_healthy():
                cause = "OPA does not answer"
        except Exception as error:
            cause = Problem.from_error(error).message
        if self.opa_is_up and cause and not self._stopped.is_set():
            event("opa_down", logging.ERROR, error=cause)
        elif not self.opa_is_up and not cause:
            event("opa_up")
        self.opa_is_up = cause is None


def _identity(sets: Sequence[PolicySet]) -> list[tuple[str, str | None]]:
    return [(each.sha256, each.region.region if each.region else None) for each in sets]


def _without_local_paths(sets: Sequence[PolicySet]) -> list[PolicySet]:
    """Reports name a set on the server's disk by the shortest end of its path that tells it apart."""
    paths = {each.source: PurePosixPath(each.source.lstrip("/")).parts for each in sets if not each.region}

    def shortened(each: PolicySet) -> PolicySet:
        own, others = paths[each.source], [parts for source, parts in paths.items() if source != each.source]
        ends = (own[-length:] for length in range(1, len(own) + 1))
        end = next((end for end in ends if all(parts[-len(end) :] != end for parts in others)), own)
        name = PurePosixPath(*end)
        return replace(
            each, source=str(name), shown_under=str(name.parent if name.suffix == ".rego" else name)
        )

    return [shortened(each) if "/" in each.source and not each.region else each for each in sets]
