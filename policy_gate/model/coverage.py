"""The terms in which coverage is counted."""

import re
from typing import NamedTuple, Self

from policy_gate.model.stack import Entity

_MODULE_CALL = re.compile(r'module\.[^.\[]+(?:\["(?:[^"\\]|\\.)*"\])?')
# They make values, files or pauses where Terraform runs, and nothing in a cloud.
_UTILITIES = frozenset(
    {
        *(
            "archive",
            "assert",
            "cloudinit",
            "ct",
            "errorcheck",
            "external",
            "htpasswd",
            "http",
            "ignition",
            "local",
        ),
        *("null", "random", "template", "terraform", "time", "tls", "validation"),
    }
)


class ResourceKind(NamedTuple):
    """What decides whether a rule applies to a resource."""

    type: str  # as the template spells it
    depth: int  # of module calls: some views of a plan show the root module's resources apart

    @classmethod
    def of(cls, resource: Entity) -> Self:
        return cls(resource.written_type or resource.type, len(_MODULE_CALL.findall(resource.module)))


def provider_of(type: str) -> str:
    return type.partition("_")[0]


def is_utility(type: str) -> bool:
    """Whether a resource of the type is no gap when no rule covers it."""
    return provider_of(type) in _UTILITIES
