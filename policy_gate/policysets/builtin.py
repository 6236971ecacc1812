"""The rules and the Rego library that come with policy-gate."""

import os
from functools import cache
from pathlib import Path

from policy_gate.errors import PolicyError
from policy_gate.model.policy import BUILTIN, PolicySet
from policy_gate.model.snapshot import digest_of
from policy_gate.policysets.files import belongs

_LIBRARY = "lib"


@cache
def builtin_set() -> PolicySet:
    return _read(BUILTIN, _policies_folder(), "policies", without=_LIBRARY)


@cache
def library_set() -> PolicySet:
    return _read("library", _policies_folder() / _LIBRARY, f"policies/{_LIBRARY}")


def _policies_folder() -> Path:
    package = Path(__file__).parents[1]
    installed = package / "_generated" / "policies"
    return installed if installed.is_dir() else package.parent / "policies"


def _read(source: str, folder: Path, shown_under: str, without: str | None = None) -> PolicySet:
    """These files are our own and are read on every run, so they skip a FolderTree's checks."""
    files: dict[str, bytes] = {}
    try:
        for parent, folders, names in os.walk(folder, onerror=_raise):
            prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
            folders[:] = [name for name in folders if prefix + name != without]
            # Without Rego tests, which the wheel lacks: the digest must not depend on how we were installed.
            kept = (name for name in names if belongs(prefix + name) and not name.endswith("_test.rego"))
            files |= {prefix + name: Path(parent, name).read_bytes() for name in kept}
    except OSError as error:
        message = f"Cannot read the built-in policies: {error.strerror}"
        raise PolicyError(message, "Install policy-gate again.", error.filename) from None
    return PolicySet(source, dict(sorted(files.items())), digest_of(files), shown_under)


def _raise(error: OSError) -> None:
    raise error
