"""What the user asks of RFS, apart from the template."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from policy_gate.errors import UsageError
from policy_gate.rfs.names import require_name
from policy_gate.rfs.stacks import Agency

_AGENCY = r"(?:([A-Za-z][\w-]*)=)?([^\s=]\S*)"
_MOST_AGENCIES = 10


@dataclass(frozen=True)
class DeployOrder:
    stack: str
    stack_id: str | None = None  # the stack must exist, and be this one
    agencies: tuple[Agency, ...] = ()
    auto_rollback: bool | None = None  # None leaves it as it is

    def __post_init__(self) -> None:
        require_name(self.stack, "stack")
        if self.stack_id is not None and not self.stack_id.strip():
            raise UsageError("--stack-id is empty", "Give the stack's id, or leave the option out.")


def parse_agencies(texts: Sequence[str]) -> tuple[Agency, ...]:
    agencies: dict[str, Agency] = {}
    for text in texts:
        parts = re.fullmatch(_AGENCY, text)
        if not parts or text.endswith("="):
            raise UsageError(f'"{text}" is not an agency', "Write NAME, URN, or either after PROVIDER=.")
        agency = Agency(parts[1] or "huaweicloud", parts[2])
        if agencies.setdefault(agency.provider, agency) != agency:
            raise UsageError(f"The provider {agency.provider} is given two agencies, and RFS takes one")
    if len(agencies) > _MOST_AGENCIES:
        raise UsageError(f"{len(agencies)} agencies are given, and RFS takes {_MOST_AGENCIES} at most")
    return tuple(agencies.values())
