"""Getting answers from an OPA that may be shared, may have been restarted, or may be starting."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from policy_gate.errors import OpaError
from policy_gate.model.stack import Json
from policy_gate.rego.opa.client import Client, OpaNoAnswerError, OpaRefusedError, UnreachableError
from policy_gate.rego.opa.process import OwnOpa
from policy_gate.rego.program.assemble import ANSWER, FIRST_POLICY, PACKAGES, STAMP, Assembly, Complaint
from policy_gate.rego.program.printer import PRINT_PREFIX

log = logging.getLogger(__name__)

_LEASES = f"{PACKAGES}_leases"  # when each loaded module was last used
_LEASE_SECONDS = 60  # between renewals: a write waits for every running query
_KEPT_MODULES = 8
_GRACE_SECONDS = 10
_STALE_SECONDS = 24 * 3600
_LOAD_ATTEMPTS = 5
_START_SECONDS = 30
_RESTART_SECONDS = 5
_SHORTEST_PAUSE_SECONDS = 0.005


class AbortedError(Exception):
    """A rule raised an error, which ended the whole query."""

    def __init__(self, complaint: Complaint) -> None:
        super().__init__(complaint)
        self.complaint = complaint


class CrashedError(Exception):
    """OPA came back, and went down again under the same query."""


class Question(NamedTuple):
    wanted: Sequence[str]
    document: dict[str, Json]
    conftest: Json = None
    strict: bool = True
    printing: bool = False


class OpaReply(NamedTuple):
    values: dict[str, list[list[Json]]]  # for each entry and each of its documents, the value or nothing
    printed: list[str]


class Sidecar:
    def __init__(self, client: Client, own: OwnOpa | None) -> None:
        """The gate's own OPA is worth waiting for."""
        self._client = client
        self._own = own
        self._first: str | None = None  # the name of the module that it was started with
        self._has_answered = False
        self._leased: dict[str, float] = {}
        self._lasting: set[str] = set()  # never renewed: all queries would queue behind that waiting write

    def is_healthy(self) -> bool:
        try:
            if self._own and not self._has_answered:
                self._await_health()
            elif self._own:
                self._own.revive()
        except OpaError:
            return False
        return self._client.is_healthy()

    def has_loaded(self, assembly: Assembly) -> bool:
        return assembly.name in self._leased

    def close(self) -> None:
        self._client.close()

    def remove(self, name: str) -> None:
        self._client.delete_policy(self._policy_id(name))
        self._client.delete_data(f"{PACKAGES}/{name}")
        self._client.delete_data(f"{_LEASES}/{name}")
        self._leased.pop(name, None)

    def load(self, assembly: Assembly, *, lasting: bool = False, chores: Iterable[object] = ()) -> None:
        """`chores` is a generator of optional work, which is run only for as long as OPA is starting."""
        if lasting:
            self._lasting.add(assembly.name)
        # OPA compiles a module once if it starts with it, and twice if it is sent one.
        if self._own and self._own.launch(assembly.text):
            self._first = assembly.name
            self._await_health(chores)
        try:
            self.ask(assembly, Question((), {}), None)
        except CrashedError:
            raise OpaError("OPA stopped again and again while the policies were being loaded") from None

    def ask(self, assembly: Assembly, question: Question, seconds: float | None) -> OpaReply:
        """Whatever OPA has lost since the last question is loaded again."""
        if self._own and not self._has_answered:
            self._await_health()
        outages = 0
        for _ in range(_LOAD_ATTEMPTS):
            try:
                self._ensure_loaded(assembly)
                if reply := self._query(assembly, question, seconds):
                    return reply
            except UnreachableError:
                if not self._has_answered or not self._await_health():
                    raise
                log.info("OPA went away and is back")
                outages += 1
                if outages > 2:
                    raise CrashedError from None
            self._leased.pop(assembly.name, None)
        raise OpaError(
            "OPA keeps losing the policies that were loaded into it",
            "Give the address of one OPA, not of a load balancer in front of several.",
        )

    def _await_health(self, chores: Iterable[object] = ()) -> bool:
        patience = max(_START_SECONDS, self._client.seconds) if self._own else _RESTART_SECONDS
        started, pending = time.monotonic(), iter(chores)
        while not self._client.is_healthy():
            if self._own:
                self._own.revive()
            waited = time.monotonic() - started
            if waited > patience:
                if self._own:
                    hint = "If you have lowered opa_bytes, it may be too little."
                    raise OpaError(f"OPA did not come up within {patience:g} seconds", hint)
                return False
            _pause(max(waited / 32, _SHORTEST_PAUSE_SECONDS), pending)
        self._has_answered = True
        return True

    def _query(self, assembly: Assembly, question: Question, seconds: float | None) -> OpaReply | None:
        """None if the module or its data is not there."""
        flags = {"strict-builtin-errors": "true"} if question.strict else {}
        if question.printing:
            flags["explain"] = "notes"
        given = {"wanted": question.wanted, "document": question.document, "conftest": question.conftest}
        try:
            reply = self._client.query(f"{PACKAGES}.{assembly.name}", ANSWER, given, seconds, **flags)
        except OpaRefusedError as error:
            if not any(problem.get("code", "").startswith("eval_") for problem in error.problems):
                raise
            raise AbortedError(assembly.translate(error.problems[0])) from None
        if "result" not in reply:
            return None
        answer = reply["result"]
        if not _is_answer_to(answer, assembly, question):
            raise OpaError("OPA answered something else than was asked")
        notes = (
            event.get("Message") or event.get("message") or "" for event in reply.get("explanation") or ()
        )
        printed = [note.removeprefix(PRINT_PREFIX) for note in notes if note.startswith(PRINT_PREFIX)]
        return OpaReply(answer["values"], printed)

    def _holds(self, assembly: Assembly) -> bool:
        return self._query(assembly, Question((), {}), None) is not None

    def _policy_id(self, name: str) -> str:
        return FIRST_POLICY if name == self._first else f"{PACKAGES}/{name}"

    def _ensure_loaded(self, assembly: Assembly) -> None:
        name, now = assembly.name, time.time()
        if now - self._leased.get(name, 0) < _LEASE_SECONDS:
            return
        try:
            is_loaded = self._holds(assembly)
            self._has_answered = True
            if not (is_loaded and name in self._lasting):
                self._client.put_data(f"{_LEASES}/{name}", {"used": now})
            if not is_loaded:
                self._clear_old_modules(now)
                log.info("Loading %d rules into OPA", len(assembly.entries))
                self._client.put_data(f"{PACKAGES}/{name}", assembly.data)
                if name != self._first or not self._holds(assembly):
                    self._client.put_policy(self._policy_id(name), assembly.text)
        except OpaRefusedError as error:
            raise _load_failure(error, assembly) from None
        except OpaNoAnswerError as error:  # no rule is to blame yet
            raise OpaError(error.message) from None
        self._leased[name] = now

    def _clear_old_modules(self, now: float) -> None:
        """Every load recompiles all that OPA holds. A gate that misses a module loads it again."""
        leases = self._client.query(_LEASES, "", None).get("result", {})
        idle = sorted((now - lease.get("used", 0), name) for name, lease in leases.items())
        for rank, (seconds, name) in enumerate(idle):
            is_crowded_out = rank >= _KEPT_MODULES and (seconds > _GRACE_SECONDS or rank >= 2 * _KEPT_MODULES)
            if is_crowded_out or seconds > _STALE_SECONDS:
                self.remove(name)


def _pause(seconds: float, chores: Iterator[object]) -> None:
    end = time.monotonic() + seconds
    for _ in chores:
        if time.monotonic() > end:
            return
    time.sleep(max(end - time.monotonic(), 0))


def _is_answer_to(answer: Json, assembly: Assembly, question: Question) -> bool:
    resources = sum(map(len, question.document.get("resources", {}).values()))
    return (
        isinstance(answer, dict)
        and answer.get("stamp") == assembly.data[STAMP]
        and answer.get("resources") == resources
        and isinstance(answer.get("values"), dict)
        and answer["values"].keys() == set(question.wanted)
    )


def _load_failure(error: OpaRefusedError, assembly: Assembly) -> OpaError:
    if not error.problems:
        hint = "The gate must be able to write policies and data. A bundle without `roots` prevents that."
        return OpaError(error.message, hint)
    message, unit, line = assembly.translate(error.problems[0])
    hint = "The sidecar may be older than the OPA that compiled the policies."
    return OpaError(f"OPA refused the policies: {message}", hint, unit and unit.file, line)
