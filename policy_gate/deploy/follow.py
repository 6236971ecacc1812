"""Follow one deployment to its end.

RFS gives a status only for the stack, which may still be that of the deployment before ours, or already
that of one after it. Events can be listed by deployment, so they tell whose status it is.
"""

import itertools
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from policy_gate.deploy.rfs import Event, Rfs, RfsRefusedError, StackState, Started
from policy_gate.errors import RfsError

POLL_PAUSES: Sequence[float] = (0.5, 1, 2, 3, 5)  # the last one repeats
PATIENCE_SECONDS: float = 300  # for RFS to answer again, or to show that the deployment has begun
HEARTBEAT_SECONDS: float = 30
SETTLING_SECONDS: float = 10  # by which a status may lag behind a deployment that has begun

_COMPLETE = "DEPLOYMENT_COMPLETE"
_FAILURES = ("DEPLOYMENT_FAILED", "ROLLBACK_COMPLETE", "ROLLBACK_FAILED")
_MOST_REFUSALS = 3


class Before(NamedTuple):
    """The stack just before the deployment was asked for."""

    status: str = "CREATION_COMPLETE"  # a new stack may show it at first
    events: frozenset[Event] = frozenset()
    updated: str | None = None


class Ending(NamedTuple):
    outcome: Literal["complete", "failed", "unknown"]
    status: str | None  # the last that was seen to be this deployment's
    reason: str = ""


def newest_events(rfs: Rfs, stack_id: str) -> frozenset[Event]:
    return frozenset(next(rfs.event_pages(stack_id), ()))


@dataclass
class Follower:
    rfs: Rfs
    started: Started
    before: Before
    say: Callable[[str], None]
    status: str | None = None  # None until the stack's status has moved
    _events: dict[Event, None] = field(default_factory=dict)  # this deployment's, oldest first
    _signs: tuple[object, float] = (None, 0)  # of progress, and since when they have been the same
    _has_warned: bool = False
    _last_said: float = field(default_factory=time.monotonic)

    def follow(self, seconds: float) -> Ending:
        began = heard = time.monotonic()
        pauses = itertools.chain(POLL_PAUSES, itertools.repeat(POLL_PAUSES[-1]))
        refusals = 0
        while True:
            try:
                if ending := self._poll():
                    return ending
                heard, refusals = time.monotonic(), 0
            except RfsError as error:
                refusals += isinstance(error, RfsRefusedError) and error.status not in (None, 429)
                if refusals >= _MOST_REFUSALS or time.monotonic() - heard >= PATIENCE_SECONDS:
                    return self._unknown(f"Contact with RFS was lost. {error.message}")
                self._tell(f"{error.message}; still trying")
            waited = time.monotonic() - began
            if waited >= seconds:
                return self._unknown(f"It did not end within {seconds:g} seconds")
            if heard - began >= PATIENCE_SECONDS and self.status is None:
                return self._unknown("RFS accepted it, but the stack's status has not moved")
            if time.monotonic() - self._last_said >= HEARTBEAT_SECONDS:
                self._tell(f"{self.status or 'Waiting for RFS to begin'} ({waited:.0f} s)")
            time.sleep(min(next(pauses), seconds - waited))

    def _poll(self) -> Ending | None:
        # In this order: if no later deployment shows after the status was read, the status is not its.
        state = self.rfs.state(self.started.stack_id)
        if state is None:
            raise RfsRefusedError("The stack no longer exists", status=404)
        newest = newest_events(self.rfs, state.id)
        self._read_events()
        if self.rfs.events_refusal and not self._has_warned:
            self._has_warned = True
            self._tell(f"{self.rfs.events_refusal}; following its status alone")
        is_final = not state.status.endswith("_IN_PROGRESS")
        if self._is_overtaken(newest) and not self._is_rolling_back(state):
            is_over = self._looks_complete() or self._failure() or (is_final and self.status)
            if is_over or is_final:
                return self._overtaken() if is_over else None
        is_unmoved = self.status is None and state.status == self.before.status
        if is_unmoved and not (self._events_agree(state) or self._has_settled(state)):
            return None
        if state.status != self.status:
            self.status = state.status
            self._tell(state.status)
        return self._ending(state) if is_final else None

    def _read_events(self) -> None:
        found: list[Event] = []
        for page in self.rfs.event_pages(*self.started):
            found += page
            if page and page[-1] in self._events and page[-1].time < self._latest_time():
                break
        for event in reversed(found):
            if event not in self._events:
                self._events[event] = None
                self._tell(" ".join(filter(None, event)))

    def _latest_time(self) -> str:
        return max((event.time for event in self._events), default="")

    def _is_overtaken(self, newest: frozenset[Event]) -> bool:
        latest = self._latest_time()
        return any(event.time >= latest for event in newest - self.before.events - self._events.keys())

    def _is_rolling_back(self, state: StackState) -> bool:
        """A rollback has an id of its own, so its events look like another deployment's."""
        return state.status.startswith("ROLLBACK_") and bool(self._events) and not self._looks_complete()

    def _events_agree(self, state: StackState) -> bool:
        """A quick deployment can end, between two looks, in the very status that the stack had before."""
        if state.status == _COMPLETE:
            return self._looks_complete()
        return state.status in _FAILURES and self._failure() is not None

    def _has_settled(self, state: StackState) -> bool:
        """RFS promises no closing event. Without one, it must have begun, and then have stayed quiet."""
        signs = (len(self._events), state.updated)
        if signs != self._signs[0]:
            self._signs = (signs, time.monotonic())
        has_begun = bool(self._events) or state.updated != self.before.updated
        last_types = {event.resource: event.type for event in self._events if event.resource}
        is_busy = any(each.endswith("_IN_PROGRESS") for each in last_types.values())
        is_quiet = time.monotonic() - self._signs[1] >= SETTLING_SECONDS
        return state.status in (_COMPLETE, *_FAILURES) and has_begun and not is_busy and is_quiet

    def _looks_complete(self) -> bool:
        return self._failure() is None and any(event.type == "SUMMARY" for event in self._events)

    def _failure(self) -> str | None:
        failures = (
            event for event in self._events if event.type == "ERROR" or event.type.endswith("_FAILED")
        )
        return next((event.message or event.type for event in failures), None)

    def _ending(self, state: StackState) -> Ending:
        failure = self._failure()
        if state.status in _FAILURES:
            return Ending("failed", state.status, state.message or failure or "")
        if state.status != _COMPLETE:
            return self._unknown(f"The stack ended in {state.status}")
        if failure is not None:
            return self._unknown(f"The stack shows {_COMPLETE}, but the deployment reported: {failure}")
        return Ending("complete", state.status)

    def _overtaken(self) -> Ending:
        if failure := self._failure():
            return Ending("failed", None, failure)
        return self._unknown("Another operation on the stack began before this one's status could be read")

    def _unknown(self, reason: str) -> Ending:
        return Ending("unknown", self.status, reason)

    def _tell(self, line: str) -> None:
        self._last_said = time.monotonic()
        self.say(line)
