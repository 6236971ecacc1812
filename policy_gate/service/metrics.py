"""Prometheus metrics. No label takes its value from a request."""

from collections.abc import Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from policy_gate.model.result import EXIT_STATUS, PolicyReport

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_RESTART_REASONS = ("timeout", "memory", "died", "abandoned", "failed_start")


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.responses = self._counter("responses", "Answers to POST /v1/checks.", "status", ["200"])
        self.checks = self._counter("checks", "Answers to POST /v1/checks.", "verdict", list(EXIT_STATUS))
        self.seconds = Histogram(
            "policy_gate_check_seconds",
            "From the request's start to its answer.",
            buckets=_SECONDS,
            registry=self.registry,
        )
        self.admitted = self._gauge("checks_in_progress", "Checks being read, queued or evaluated.")
        self.workers = self._gauge("workers", "Workers that are running.")
        self.worker_restarts = self._counter(
            "worker_restarts", "Workers that were replaced.", "reason", _RESTART_REASONS
        )
        self.opa_up = self._gauge("opa_up", "1 if OPA answers and holds the policies.")
        self.refreshes = self._counter(
            "policy_refreshes", "Readings of the policy sources.", "outcome", ["success", "failure"]
        )
        self.stale = self._gauge("policy_stale", "1 if the last refresh failed.")
        self.last_refresh = self._gauge("policy_refresh_timestamp_seconds", "When a refresh last succeeded.")
        self._rules = self._gauge("policy_rules", "Rules that run, for each set in use.", "source", "sha256")

    def show_policies(self, sets: Sequence[PolicyReport]) -> None:
        self._rules.clear()
        for each in sets:
            self._rules.labels(each.source, each.sha256).set(each.rules)

    def _counter(self, name: str, meaning: str, label: str, values: Sequence[str]) -> Counter:
        """A series that starts at zero shows its first event as an increase."""
        counter = Counter(f"policy_gate_{name}", meaning, [label], registry=self.registry)
        for value in values:
            counter.labels(value)
        return counter

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"policy_gate_{name}", meaning, labels, registry=self.registry)
