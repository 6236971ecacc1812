"""The terms in which coverage is counted."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from policy_gate.model.stack import Entity

_MODULE_CALL = re.compile(r'module\.([^.\[]+)(?:\["(?:[^"\\]|\\.)*"\])?')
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
    calls: tuple[str, ...]  # the names of the module calls that lead to it
    provider: str  # the address of its provider configuration

    @classmethod
    def of(cls, resource: Entity) -> Self:
        calls = tuple(_MODULE_CALL.findall(resource.module))
        return cls(resource.written_type or resource.type, calls, resource.provider)


@dataclass(frozen=True)
class Evidence:
    """What a framework's controls need to know of a stack, besides its findings."""

    applied: Mapping[str, Sequence[str]]  # by each mapped rule that finished, masked addresses
    missed: frozenset[str]  # the mapped rules that did not, and may have had something to say
    has_unread: bool  # such as a module that is allowed to be missing


def provider_of(type: str) -> str:
    return type.partition("_")[0]


def is_utility(type: str) -> bool:
    """Whether a resource of the type is no gap when no rule covers it."""
    return provider_of(type) in _UTILITIES
