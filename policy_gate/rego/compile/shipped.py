"""Reads the policy sets that were compiled when the wheel was built."""

import pickle
from pathlib import Path

from policy_gate.rego.compile.stored import Member
from policy_gate.rego.opa.binary import GENERATED
from policy_gate.rego.tree import Module


def set_path(generated: Path, key: str) -> Path:
    return generated / "compiled" / f"{key}.json"


def library_modules_path(generated: Path, library: Member) -> Path:
    return set_path(generated, library.key(library)).with_suffix(".pickle")


def read_shipped_set(key: str) -> bytes | None:
    try:
        return set_path(GENERATED, key).read_bytes()
    except OSError:
        return None


def read_library_modules(library: Member) -> list[Module] | None:
    """The library's syntax trees, through which the analysis of a user's rule follows its calls."""
    try:
        modules: list[Module] = pickle.loads(library_modules_path(GENERATED, library).read_bytes())
    except Exception:  # a damaged pickle can raise anything
        return None
    return modules
