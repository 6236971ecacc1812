"""What was worked out for a stack, for as long as every question that it asked gets the same answer."""

import logging
import os
import re
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from policy_gate import version
from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.disk import Cache, read_named_file
from policy_gate.gate.checking.outcome import StackChecker, StackOutcome
from policy_gate.gate.reading.templates import EvaluatedTarget, TemplateReader
from policy_gate.gate.reuse.store import SealedStore
from policy_gate.gate.reuse.witness import Answer, Witness
from policy_gate.gate.search.targets import Target
from policy_gate.limits import Limits
from policy_gate.model.credentials import mask_credentials
from policy_gate.rego.opa.binary import find_opa, identity_of
from policy_gate.storage.address import is_remote

log = logging.getLogger(__name__)

T = TypeVar("T")

# Built-ins that read the clock, the time zone or chance. A call may hide behind `with`, so names count.
_UNREPEATABLE = re.compile(r"\b(time|rand|uuid|io|crypto)(\.(?!sha|md5|hmac)[a-z]|\[)")
_LASTING_ERRORS = frozenset({"usage", "input", "template", "module", "coverage"})  # the others may go away
_WITHOUT_EFFECT = {"jobs", "full", "lang", "cache_dir"}


class _Entry(NamedTuple):
    start: bytes
    answers: list[Answer]
    first_day: date
    last_day: date
    value: Any


class ResultCache:
    """`basis` is the digest of what all stacks depend on."""

    def __init__(
        self, store: SealedStore, reader: TemplateReader, basis: bytes, today: date, limits: Limits
    ) -> None:
        self._store, self._reader, self._basis, self._today = store, reader, basis, today
        self._limits = limits

    @classmethod
    def open(
        cls, settings: Settings, environment: Environment, files: Cache, reader: TemplateReader, today: date
    ) -> Self | None:
        """None with a sidecar, whose version is not known, and with --verbose, which shows each step."""
        state = environment.state_dir
        if settings.opa_url or log.isEnabledFor(logging.INFO) or state is None:
            return None
        schema = settings.provider_schema and read_named_file(settings.provider_schema, "provider schema")
        chosen = repr(settings.model_dump(exclude=_WITHOUT_EFFECT))
        opa = identity_of(find_opa(settings, environment))
        store = SealedStore.open(files, state)
        if store is None:
            return None
        return cls(store, reader, store.digest([[*_our_code()], opa, chosen, schema]), today, settings.limits)

    def for_checker(self, checker: StackChecker) -> Self | None:
        """None if a rule may answer differently next time."""
        _, policies, baseline, _, today = checker  # a new field must be given its place in the digest
        if any(_UNREPEATABLE.search(unit.text) for unit in policies.program.code.units if not unit.is_test):
            return None
        sets = [replace(each, files={}) for each in policies.sets]
        frameworks = policies.assessor and policies.assessor.digests()
        basis = self._store.digest(
            [self._basis, policies.program.digest, sets, baseline.digest(), frameworks]
        )
        return type(self)(self._store, self._reader, basis, today, self._limits)

    def created_by(self, target: Target) -> set[str]:
        """As `TemplateReader.created_by`."""
        try:
            kept: set[str] | None = self.recall(target)
            return kept if kept is not None else self._work_out(target, _created_folders)
        except Exception:
            return set()

    def check(self, target: Target, checker: StackChecker) -> StackOutcome:
        def work(evaluated: EvaluatedTarget) -> tuple[StackOutcome, date | None]:
            outcome = checker.check(evaluated)
            # A source address may hold a token, and only `pr` compares them.
            modules = [use._replace(calls={}) for use in outcome.modules]
            return replace(outcome, modules=modules), _last_day(outcome, self._today)

        return self._work_out(target, work)

    def recall(self, target: Target) -> Any:
        """What was kept for the stack, or None. Whatever goes wrong here, checking it will report."""
        try:
            entry: _Entry | None = self._store.get(self._name(target)) if _is_local(target) else None
            if entry is None or not entry.first_day <= self._today <= entry.last_day:
                return None
            witness = Witness(self._reader.open(target), self._store.digest)
            return entry.value if witness.start == entry.start and witness.confirms(entry.answers) else None
        except Exception:
            return None

    def trim(self) -> None:
        self._store.trim()

    def _work_out(self, target: Target, work: Callable[[EvaluatedTarget], tuple[T, date | None]]) -> T:
        """`work` also gives the last day on which its result holds, or None if it must not be kept."""
        if not _is_local(target):
            return work(self._reader.evaluate(target))[0]
        witness = Witness(self._reader.open(target), self._store.digest)
        started = time.monotonic()
        evaluated = self._reader.evaluate(witness.watched)
        value, last_day = work(evaluated)
        # A step may have run out of time without an error, as the search of allowed values does.
        if time.monotonic() - started >= min(self._limits.evaluation_seconds, self._limits.policy_seconds):
            return value
        # A template can make a path of a secret, as `fileexists(var.private_key)` does.
        subjects = {each for answer in witness.answers for each in answer.subject if each}
        if last_day and all(mask_credentials(evaluated.stack.masker.mask(each)) == each for each in subjects):
            entry = _Entry(witness.start, [*witness.answers], self._today, last_day, value)
            self._store.put(self._name(target), entry)
        return value

    def _name(self, target: Target) -> bytes:
        """An edit replaces the stack's entry, and adds none."""
        return self._store.digest([self._basis, os.path.abspath(str(target.template)), target.name])  # noqa: PTH100


def _is_local(target: Target) -> bool:
    """Nothing is kept of what came from OBS or a pipe."""
    named = [each for each in (target.template, *target.variables) if isinstance(each, str)]
    return isinstance(target.template, str) and not any(map(is_remote, named))


def _created_folders(target: EvaluatedTarget) -> tuple[set[str], date | None]:
    is_lasting = all(error.kind in _LASTING_ERRORS for error in target.stack.errors)
    return target.created_folders(), date.max if is_lasting else None


def _last_day(outcome: StackOutcome, today: date) -> date | None:
    if any(problem.kind not in _LASTING_ERRORS for problem in outcome.errors):
        return None
    # Not by the findings: an unknown that is waived beside a waived failure leaves none.
    ends = (waiver.until for waiver, has_matched in outcome.waivers.items() if has_matched)
    return min((end for end in ends if end and end >= today), default=date.max)


def _our_code() -> Iterator[object]:
    """The version alone would miss an edited checkout. Installing any package touches the last folder."""
    yield sys.version, version.__version__
    for folder, subfolders, names in os.walk(Path(version.__file__).parent):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        for name in sorted(names):
            status = os.stat(f"{folder}/{name}")  # noqa: PTH116 (slower)
            yield folder, name, status.st_size, status.st_mtime_ns
    packages = Path(sysconfig.get_path("purelib"))
    yield packages.is_dir() and packages.stat().st_mtime_ns
