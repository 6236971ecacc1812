"""Puts edited files in the place of the ones that were read."""

import os
import stat
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from policy_gate.errors import InputError
from policy_gate.fixing.drafts import Draft
from policy_gate.fixing.overlay import FileKey
from policy_gate.storage.local import shown_path


def write_together(drafts: Mapping[FileKey, Draft], read: Mapping[FileKey, bytes]) -> None:
    """They were verified together and on all that was `read`, so none is written if any of that changed."""
    hint = "No file that was verified with it has been written. Run the fix again."
    path = Path()
    try:
        with ExitStack() as cleaning:
            staged = {}
            for key, draft in drafts.items():
                path = Path(key)
                staged[path] = _staged(path, draft.content, cleaning)
            for key, original in read.items():
                if (path := Path(key)).read_bytes() != original:
                    raise InputError("The file changed while the fixes were tried", hint, name_of(key))
            hint = "Some fixes may have been written. Run the fix again."
            for path, copy in staged.items():
                copy.replace(path)
    except OSError as error:
        raise InputError(f"The fixes cannot be written: {error.strerror}", hint, name_of(str(path))) from None


def name_of(key: FileKey, folders: Iterable[Path] = ()) -> str:
    """From the repository or the working directory, or else from the first of the folders that holds it."""
    path = Path(key)
    return shown_path(path, next(filter(path.parent.is_relative_to, folders), path.parent))


def _staged(path: Path, content: bytes, cleaning: ExitStack) -> Path:
    """A copy beside the file, with its mode and owner. Nobody else can read it before it has them."""
    status = path.stat()
    if not status.st_mode & stat.S_IWUSR:
        raise PermissionError(0, "the file is read-only")
    descriptor, name = tempfile.mkstemp(".tmp", ".policy-gate.", path.parent)
    cleaning.callback(Path(name).unlink, missing_ok=True)
    with os.fdopen(descriptor, "wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(descriptor)
    if sys.platform != "win32":
        with suppress(PermissionError):
            os.chown(name, status.st_uid, status.st_gid)
    Path(name).chmod(stat.S_IMODE(status.st_mode))
    return Path(name)
