"""What `deploy` uploads for a directory, and so what the preflight judges."""

import posixpath
from collections.abc import Iterable

from policy_gate.model.snapshot import Snapshot
from policy_gate.preflight.templates import UploadedModule, read_modules


def files_to_pack(snapshot: Snapshot) -> dict[str, bytes]:
    """The templates of the root module and of the local modules below it, by their path in the zip.

    Nothing else can matter to RFS, which has no function that reads a file. A module outside the
    root module's folder has no place in the zip: the preflight reports it.
    """
    modules = read_modules(snapshot, {}).values()
    for module in modules:
        if module.unread:
            raise module.unread[0]
    return files_of(snapshot, modules)


def files_of(snapshot: Snapshot, modules: Iterable[UploadedModule]) -> dict[str, bytes]:
    paths = sorted(path for module in modules for path in module.paths)
    return {posixpath.relpath(f"/{path}", f"/{snapshot.root}"): snapshot.stored(path) for path in paths}
