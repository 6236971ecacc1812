"""Follow one deployment to its end.

RFS gives a status only for the stack, which may still be that of the deployment before ours, or already
that of one after it. Events can be listed by deployment, so they tell whose status it is. Time that has
passed is never evidence: it only gives a late status or event the chance to contradict the evidence.
"""

import time
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from policy_gate.deploy.events import OwnEvents
from policy_gate.deploy.record import Evidence
from policy_gate.deploy.watch import GaveUpError, Watch
from policy_gate.rfs.errors import RfsRefusedError
from policy_gate.rfs.stacks import Event, Rfs, StackState, Started

SETTLING_SECONDS: float = 10

_EMPTY = "CREATION_COMPLETE"
_RUNNING = "DEPLOYMENT_IN_PROGRESS"
_COMPLETE = "DEPLOYMENT_COMPLETE"
_FAILURES = ("DEPLOYMENT_FAILED", "ROLLBACK_COMPLETE", "ROLLBACK_FAILED")


class Before(NamedTuple):
    """The stack just before the deployment was asked for."""

    status: str = _EMPTY  # a new stack may show it at first
    events: frozenset[Event] = frozenset()  # the newest page

    def lacks(self, event: Event) -> bool:
        """Whether the event has come since."""
        return event not in self.events and event.time >= max((each.time for each in self.events), default="")


class Ending(NamedTuple):
    outcome: Literal["complete", "failed", "unknown"]
    status: str | None  # the last that was seen to be this deployment's
    reason: str = ""
    evidence: tuple[Evidence, ...] = ()  # of a success


def newest_events(rfs: Rfs, stack_id: str) -> frozenset[Event]:
    return frozenset(next(rfs.event_pages(stack_id), ()))


@dataclass
class Follower:
    rfs: Rfs
    started: Started
    before: Before
    watch: Watch
    status: str | None = None  # None until the stack's status has moved
    _own: OwnEvents = field(default_factory=OwnEvents)
    _is_listed: bool = False  # RFS knows the deployment, though it may have no events yet
    _on_stack: set[Event] = field(default_factory=set)  # of any deployment, since the request
    _statuses: set[str] = field(default_factory=set)
    _signs: tuple[object, float] = (None, 0)  # of progress, and since when they have been the same
    _has_warned: bool = False

    def follow(self) -> Ending:
        try:
            return self.watch.until(self._poll, self._awaited)
        except GaveUpError as error:
            return self._unknown(error.message)

    def _poll(self) -> Ending | None:
        # In this order: if no later deployment shows after the status was read, the status is not its.
        asked = time.monotonic()
        state = self.rfs.state(self.started.stack_id)
        if state is None:
            raise RfsRefusedError("The stack no longer exists", status=404)
        is_final = not state.status.endswith("_IN_PROGRESS")
        self._read_events(in_full=is_final)
        is_settled = self._is_settled(state, asked)
        others = self._on_stack - self._own.seen.keys()
        is_followed = any(event.time >= self._own.latest_time for event in others)
        if is_followed and not self._is_rolling_back(state):
            return self._overtaken(is_final)
        events_agree = self._own.failure or (self._own.has_summary and state.status == _COMPLETE)
        if is_final and others and not (is_followed or events_agree):
            return None  # an earlier deployment may have left this status
        if state.status != (self.status or self.before.status):
            self._adopt(state)
        return self._ending(state, is_settled, is_alone=not others) if is_final else None

    def _read_events(self, in_full: bool) -> None:
        """The stack's first, so that none of this deployment's can be taken for another's."""
        self.rfs.events_refusal = None
        on_stack: set[Event] = set()
        for page in self.rfs.event_pages(self.started.stack_id):
            on_stack.update(event for event in page if self.before.lacks(event))
            if not self.before.events.isdisjoint(page) or (not in_full and self._on_stack.issuperset(page)):
                break
        own: list[Event] = []
        self._is_listed = False
        for page in self.rfs.event_pages(*self.started):
            self._is_listed = True
            own += page
            if not in_full and page and page[-1] in self._own.seen and page[-1].time < self._own.latest_time:
                break
        for event in self._own.add(reversed(own)):
            self.watch.tell(" ".join(filter(None, event)))
        if not self.rfs.events_refusal:
            self._on_stack |= on_stack
        elif not self._has_warned:
            self._has_warned = True
            self.watch.tell(
                f"{self.rfs.events_refusal}; following its status alone, which cannot prove a success"
            )

    def _is_settled(self, state: StackState, asked: float) -> bool:
        """Whether this status was asked for well after the last change was seen."""
        signs = (state.status, len(self._own.seen), len(self._on_stack))
        if signs != self._signs[0]:
            self._signs = (signs, time.monotonic())
            return False
        return asked - self._signs[1] >= SETTLING_SECONDS

    @property
    def _has_rolled_back(self) -> bool:
        return any(status.startswith("ROLLBACK_") for status in self._statuses)

    def _is_rolling_back(self, state: StackState) -> bool:
        """A rollback has an id of its own, so its events look like another deployment's."""
        return state.status.startswith("ROLLBACK_") and bool(self._own.seen) and not self._own.has_summary

    def _ending(self, state: StackState, is_settled: bool, is_alone: bool) -> Ending | None:
        own, has_moved = self._own, self.status is not None
        if state.status in _FAILURES:
            # A quick deployment can end, between two looks, in the very status that the stack had before.
            if not (has_moved or (own.failure and is_settled)):
                return None
            self._adopt(state)
            return Ending("failed", state.status, state.message or own.failure or "")
        if state.status != _COMPLETE:
            return self._unknown(f"The stack ended in {state.status}") if has_moved else None
        if self.rfs.events_refusal:
            reason = f"The stack shows {_COMPLETE}, but only its events can tell whose success that is"
            return self._unknown(f"{reason}. {self.rfs.events_refusal}") if has_moved and is_settled else None
        was_watched = is_alone and (_RUNNING in self._statuses or self.before.status == _EMPTY)
        if own.failure or self._has_rolled_back:
            reason = (
                f"The stack shows {_COMPLETE}, but the deployment reported: {own.failure or 'a rollback'}"
            )
            return self._unknown(reason) if is_settled and (has_moved or own.has_summary) else None
        evidence: list[Evidence] = ["summary"] if own.has_summary else []
        if was_watched and self._is_listed and not own.is_busy:
            evidence.append("status_change")
        if not evidence or (len(evidence) == 1 and not is_settled):
            return None
        self._adopt(state)
        return Ending("complete", state.status, evidence=tuple(evidence))

    def _overtaken(self, is_final: bool) -> Ending | None:
        """Another operation has the newest events. With none of its own, this one may still be queued."""
        if failure := self._own.failure:
            return Ending("failed", None, failure)
        if self._own.has_summary or (is_final and self.status and self._own.seen):
            return self._unknown(
                "Another operation on the stack began before this one's status could be read"
            )
        return None

    def _adopt(self, state: StackState) -> None:
        if state.status != self.status:
            self.status = state.status
            self._statuses.add(state.status)
            self.watch.tell(state.status)

    def _awaited(self) -> str:
        if self.status is not None and self.status.endswith("_IN_PROGRESS"):
            return f"It was last seen in {self.status}"
        if failure := self._own.failure:
            return f"The stack's status does not show this yet: {failure}"
        if self.status is None and not self._own.seen:
            return "RFS accepted it, but the stack's status has not moved: it may be queued"
        return "Nothing shows yet that this deployment has ended"

    def _unknown(self, reason: str) -> Ending:
        return Ending("unknown", self.status, reason)
