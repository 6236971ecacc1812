"""Bounds on a whole stack. Many values, each within its own limit, could still fill the memory."""

from policy_gate.limits import active_limits
from policy_gate.values.value import Marked, Value

_COLLECTIONS_PER_STACK = 5  # of the largest allowed size


class Budget:
    def __init__(self) -> None:
        self._limits = active_limits()
        self._characters = 0
        self._items = 0
        self._blocks = 0

    def add_blocks(self, number: int) -> None:
        self._blocks += number
        self._limits.check("collection_items", self._blocks, "The number of blocks in the stack")

    def add_value(self, value: Value, *, deep: bool) -> None:
        """What goes into an entity is counted deeply, since shared parts are copied there."""
        most_items = self._limits.collection_items * _COLLECTIONS_PER_STACK
        pending = [value]
        while pending:
            item = pending.pop()
            if type(item) is Marked:
                item = item.value
            if type(item) is str:
                self._characters += len(item)
            elif isinstance(item, tuple | dict):
                self._items += len(item)
                if self._items > most_items:
                    raise self._limits.exceeded("collection_items", "The number of values in the stack")
                if deep:
                    pending += item.values() if isinstance(item, dict) else item
        if self._characters > self._limits.unpacked_bytes:
            raise self._limits.exceeded("unpacked_bytes", "The text in the stack's values")
