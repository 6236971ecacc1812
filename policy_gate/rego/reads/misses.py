"""Keys that a rule looks up in constant objects, such as a data file's, and seems to have misspelt."""

from collections.abc import Iterable

from policy_gate.errors import did_you_mean
from policy_gate.rego.reads.terms import Term
from policy_gate.rego.tree import Node


class KeyMisses:
    def __init__(self) -> None:
        # By the id of a reference's step: its key, and the keys of all that it was tried on.
        self._tried: dict[int, tuple[str, set[str]]] = {}

    def look_up(self, step: Node, bases: Iterable[Term]) -> None:
        key, there = self._tried.setdefault(id(step), (step["value"], set()))
        for base in bases if key not in there else ():
            is_table = base.op == "const" and isinstance(base.value, dict)
            there.update(base.value if is_table and key not in base.value else [key])

    def take_notes(self) -> list[str]:
        """For the rule that has just been followed. A key that is like no other may well be optional."""
        tried, self._tried = self._tried.values(), {}
        hints = {key: did_you_mean(key, there) for key, there in tried if key not in there}
        return [f'reads the key "{key}" of data that lacks it. {hint}' for key, hint in hints.items() if hint]
