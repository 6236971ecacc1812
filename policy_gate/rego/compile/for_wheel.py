"""Compiles policy sets when the wheel is built, so that no user waits for the built-in one."""

import gc
import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from policy_gate.disk import Cache, write_atomically
from policy_gate.errors import PolicyError
from policy_gate.model.policy import PolicySet
from policy_gate.rego.compile.compiler import Compiler
from policy_gate.rego.compile.shipped import library_modules_path, set_path
from policy_gate.rego.compile.stored import Member


@contextmanager
def _without_collecting() -> Iterator[None]:
    """The analysis keeps nearly all that it makes, and searching that for cycles took a third of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_collecting()
def ship_sets(sets: Sequence[PolicySet], library: PolicySet, opa: Path, folder: Path) -> None:
    """Compile the sets and the library into `folder`, which becomes `policy_gate/_generated`."""
    shared = Member.of(library, is_library=True)
    members = [Member.of(policy_set) for policy_set in sets]
    compiler = Compiler(members, shared, opa, Cache(None))
    written = []
    for member in (shared, *members):
        compiled, is_closed = compiler.compile(member)
        if member is not shared and not is_closed:
            raise PolicyError(
                f"{member.policy_set.source} refers to documents outside itself and the library",
                "; ".join(f"{each.file}:{each.line}: {each.message}" for each in compiled.warnings) or None,
            )
        written.append(set_path(folder, member.key(shared)))
        write_atomically(written[-1], compiled.to_bytes())
    written.append(library_modules_path(folder, shared))
    write_atomically(written[-1], pickle.dumps(compiler.modules(shared)))
    for stale in set(written[-1].parent.glob("[!.]*")).difference(written):
        stale.unlink(missing_ok=True)
