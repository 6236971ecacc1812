"""What one deployment's own events show. Times are whole seconds, so order within one proves nothing."""

from collections.abc import Iterable

from policy_gate.rfs.stacks import Event


class OwnEvents:
    def __init__(self) -> None:
        self.seen: dict[Event, None] = {}  # in the order of arrival

    def add(self, events: Iterable[Event]) -> list[Event]:
        """Those that are new."""
        new = [event for event in dict.fromkeys(events) if event not in self.seen]
        self.seen.update(dict.fromkeys(new))
        return new

    @property
    def latest_time(self) -> str:
        return max((event.time for event in self.seen), default="")

    @property
    def failure(self) -> str | None:
        failures = (event for event in self.seen if event.type == "ERROR" or event.type.endswith("_FAILED"))
        return next((event.message or event.type for event in failures), None)

    @property
    def is_busy(self) -> bool:
        """Whether some work on a resource has begun and not ended."""
        return bool(self._work("_IN_PROGRESS") - self._work("_COMPLETE") - self._work("_FAILED"))

    @property
    def has_summary(self) -> bool:
        """Of the result. Terraform also sums up its plan, before it changes anything."""
        last_work = max((event.time for event in self.seen if event.resource), default="")
        return not self.is_busy and any(
            event.type == "SUMMARY" and event.time >= last_work and not event.message.startswith("Plan")
            for event in self.seen
        )

    def _work(self, stage: str) -> set[tuple[str, str]]:
        return {
            (each.resource, each.type.removesuffix(stage)) for each in self.seen if each.type.endswith(stage)
        }
