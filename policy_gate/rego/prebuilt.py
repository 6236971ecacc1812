"""Policy sets compiled when the wheel is built, so that no user waits for the built-in one."""

import pickle
from collections.abc import Sequence
from pathlib import Path

from policy_gate.disk import Cache, write_atomically
from policy_gate.errors import PolicyError
from policy_gate.model.policy import PolicySet
from policy_gate.rego.binary import GENERATED
from policy_gate.rego.compiled import Member
from policy_gate.rego.tree import Module

_FOLDER = "compiled"


def write_prebuilt(sets: Sequence[PolicySet], library: PolicySet, opa: Path, folder: Path) -> None:
    """Compile the sets and the library into `folder`, which becomes `policy_gate/_generated`."""
    from policy_gate.rego.build import Build

    shared = Member.of(library, is_library=True)
    members = [Member.of(policy_set) for policy_set in sets]
    build = Build(members, shared, opa, Cache(None))
    written = []
    for member in (shared, *members):
        compiled, is_closed = build.compile(member)
        if member is not shared and not is_closed:
            raise PolicyError(
                f"{member.policy_set.source} refers to documents outside itself and the library",
                "; ".join(f"{each.file}:{each.line}: {each.message}" for each in compiled.warnings) or None,
            )
        written.append(folder / _FOLDER / f"{member.key(shared)}.json")
        write_atomically(written[-1], compiled.to_bytes())
    written.append(folder / _FOLDER / f"{shared.key(shared)}.pickle")
    write_atomically(written[-1], pickle.dumps(build.modules(shared)))
    for stale in set((folder / _FOLDER).glob("[!.]*")).difference(written):
        stale.unlink(missing_ok=True)


def read_library_modules(library: Member) -> list[Module] | None:
    """The library's syntax trees, through which the analysis of a user's rule follows its calls."""
    try:
        modules: list[Module] = pickle.loads(
            (GENERATED / _FOLDER / f"{library.key(library)}.pickle").read_bytes()
        )
    except Exception:  # a damaged pickle can raise anything
        return None
    return modules


def read_prebuilt(key: str) -> bytes | None:
    try:
        return (GENERATED / _FOLDER / f"{key}.json").read_bytes()
    except OSError:
        return None
