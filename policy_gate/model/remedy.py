"""What a rule says would mend its findings."""

from dataclasses import dataclass, field
from typing import Any

OWN_PATH = "."  # stands for the path of the finding
PARAMETER = "parameter"  # {parameter: NAME} is the value of one of the rule's parameters
ATTRIBUTE = "attribute"  # {attribute: NAME} refers to the resource that the finding is on
WITH, WITHOUT = "with", "without"  # {with: ITEMS} is what the argument holds, and those items too


@dataclass(frozen=True, slots=True)
class Remedy:
    """Changes to the resource of a finding. Paths are dotted, and leave out the positions of blocks."""

    set: dict[str, Any] = field(default_factory=dict, hash=False)  # values, by path
    add: dict[str, dict[str, Any]] = field(default_factory=dict, hash=False)  # new blocks, by path
    remove: tuple[str, ...] = ()
    create: dict[str, dict[str, Any]] = field(default_factory=dict, hash=False)  # new resources, by type
    types: tuple[str, ...] = ()  # it is only for these, if any are named
    at: tuple[str, ...] = ()  # it is only for findings at these paths, if any are named
    risk: str = ""  # whom it may cut off, or what cannot be undone
    in_place: bool = False  # it replaces no resource, where the provider's facts do not say


def stand_in(value: Any, kind: str) -> str | None:
    """The name in `{parameter: NAME}` or `{attribute: NAME}`, if the value is of that kind."""
    return str(value[kind]) if isinstance(value, dict) and value.keys() == {kind} else None


def item_change(value: Any) -> tuple[str, Any] | None:
    """The key and the items of `{with: ITEMS}` or `{without: ITEMS}`."""
    is_one = isinstance(value, dict) and value.keys() in ({WITH}, {WITHOUT})
    return next(iter(value.items())) if is_one else None
