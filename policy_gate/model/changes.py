"""What an execution plan says that a deployment will do to one resource."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

Verb: TypeAlias = Literal["create", "update", "delete", "no-op"]
Action: TypeAlias = Literal[Verb, "replace"]

CHANGES = "changes"  # the service of the built-in rules that judge them
DATA_LOSS, DRIFT = "change-data-loss", "change-drift"
ID_MARK = "@"  # before the id, in an address that would otherwise name another resource too


class Difference(NamedTuple):
    """RFS gives every value as text, and None for one that is unset or not known yet."""

    before: str | None
    after: str | None


@dataclass(frozen=True)
class Change:
    """Nothing in it is masked."""

    type: str
    name: str
    index: str | None
    actions: tuple[Verb, ...]  # as in Terraform's plan
    id: str = ""
    reason: str = ""
    is_drift: bool = False  # it was made outside RFS, and is not one that the deployment makes
    is_import: bool = False
    attributes: Mapping[str, Difference] = field(default_factory=dict, repr=False)
    address: str = ""
    is_placed: bool = False  # its address is that of a resource of the template. RFS names no module

    @property
    def action(self) -> Action:
        return "replace" if len(self.actions) > 1 else self.actions[0]

    @property
    def local_address(self) -> str:
        """Within its module."""
        index = self.index
        if index is None:
            return f"{self.type}.{self.name}"
        key = index if index.isascii() and index.isdecimal() else json.dumps(index, ensure_ascii=False)
        return f"{self.type}.{self.name}[{key}]"

    @property
    def destroys(self) -> bool:
        return "delete" in self.actions and not self.is_drift
