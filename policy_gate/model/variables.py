"""Values given for the root module's variables from outside the template."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from policy_gate.values.value import Value

VARIABLE_SUFFIXES = (".tfvars", ".tfvars.json")


@dataclass(frozen=True, slots=True)
class VariableFile:
    """tfvars text; JSON if the name ends in `.json`."""

    name: str
    content: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class VariableAssignment:
    """`--var NAME=TEXT`: a string, or an expression if the variable's type is not primitive."""

    name: str
    text: str = field(repr=False)
    origin: str = "--var"  # as traces and errors name it
    encrypted: bool = False  # the text is not the value, which only RFS can read
    is_shared: bool = False  # it is for several stacks, and only one of them need declare it


class OwnValues(NamedTuple):
    """What the configuration gives a stack in one of its environments."""

    files: tuple[str | None, ...] = ()  # as reports show them, or None for one outside the repository
    workspace: str | None = None


@dataclass(frozen=True, slots=True)
class GivenVariables:
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)  # TF_VAR_ less its prefix
    options: tuple[VariableFile | VariableAssignment, ...] = ()  # the last one wins
    tried: Mapping[str, Value] = field(default_factory=dict)  # by the gate, for variables that none gives
    restored: frozenset[tuple[str, str]] = frozenset()  # by the gate: each name and file that is to win
    for_callers: bool = False  # the stack is a module, and need not declare what its callers are given
    command: str = "apply"  # or "plan": whose values count, where Terragrunt gives each its own
