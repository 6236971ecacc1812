"""What names and functions mean while an expression is evaluated."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from policy_gate.values.marks import Cause
from policy_gate.values.value import Unknown, Value, unmark


class Lazy(ABC):
    """Something such as `local` or `module.a`, of which a traversal evaluates only the part it names."""

    __slots__ = ()

    @abstractmethod
    def step(self, key: str | int) -> "Value | Lazy":
        """An attribute, or the item at a known key. Raises `TemplateError` if there is none."""

    @abstractmethod
    def force(self) -> Value:
        """The whole value."""

    def splat_items(self) -> "Sequence[Value | Lazy] | None":
        """The items that `[*]` goes over, or None to have the whole value decide."""
        return None

    def splat_results(self) -> dict[object, Value] | None:
        """Where to remember splats over this, so that `a[*].id` in each of many instances is done once."""
        return None


class Context(Protocol):
    def lookup(self, name: str) -> Value | Lazy:
        """Raises `TemplateError` for a name that means nothing."""

    def call(self, name: str, arguments: list[Value]) -> Value:
        """Any function but `try` and `can`, which the evaluator handles."""


class Fallible(ABC):
    """The context of another program, in which a call may fail although the gate has a result for it."""

    @abstractmethod
    def risks_of(self, name: str, result: Value) -> frozenset[Cause]: ...


class Scope(NamedTuple):
    context: Context
    bindings: Mapping[str, Value | Lazy]  # loop variables, `each`, `count`: they hide the context's names
    risks: set[Cause] | None = None  # within `try` or `can`: the unknowns for which a step may yet fail

    def child(self, bindings: Mapping[str, Value | Lazy]) -> "Scope":
        return Scope(self.context, {**self.bindings, **bindings}, self.risks)

    def note_risk(self, value: Value) -> None:
        if self.risks is not None and type(plain := unmark(value)[0]) is Unknown:
            self.risks.update(plain.causes)
