"""What the functions that read files or render templates need from their caller."""

from collections.abc import Sequence
from typing import Protocol

from policy_gate.model.snapshot import Snapshot
from policy_gate.values.value import Value


class Host(Protocol):
    snapshot: Snapshot
    template_depth: int

    def call(self, name: str, arguments: Sequence[Value]) -> Value: ...
