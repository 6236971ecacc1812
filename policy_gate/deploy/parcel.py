"""The bytes and variables that go to RFS, made from the frozen files of the check."""

import hashlib
import re
from dataclasses import dataclass, field

from policy_gate.archives.zips import write_zip
from policy_gate.deploy.variables import Variables, share_out
from policy_gate.gate.reading.templates import EvaluatedTarget
from policy_gate.model.snapshot import Snapshot
from policy_gate.preflight.packing import files_to_pack
from policy_gate.preflight.upload import MOST_INLINE_BYTES

_ZIP_NAME = "stack.zip"
_AMBIGUOUS = re.compile(r"\\|\.tfvars(\.json)?$|(^|/)\.terraform/")


@dataclass(frozen=True)
class Parcel:
    name: str  # it says what the content is: a template of either syntax, or a zip
    content: bytes = field(repr=False)
    variables: Variables

    @property
    def is_inline(self) -> bool:
        return self.name != _ZIP_NAME

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


def pack(target: EvaluatedTarget, *, takes_pairs: bool = True) -> Parcel:
    """A stack set takes no `vars_structure`."""
    return Parcel(*_template(target.snapshot), share_out(target, takes_pairs=takes_pairs))


def _template(snapshot: Snapshot) -> tuple[str, bytes]:
    if snapshot.packed is not None and _reads_one_way(snapshot):
        return _ZIP_NAME, snapshot.packed
    files = {snapshot.file: snapshot.read(snapshot.file)} if snapshot.file else files_to_pack(snapshot)
    if len(files) > 1:
        return _ZIP_NAME, write_zip(files)
    [(path, content)] = files.items()
    name = "main.tf.json" if path.endswith(".json") else "main.tf"
    if 0 < len(content) <= MOST_INLINE_BYTES:
        return name, content
    return _ZIP_NAME, write_zip({name: content})


def _reads_one_way(snapshot: Snapshot) -> bool:
    """Another reader may find other files in a zip with such names, or apply its variable files.

    Modules that a zip says were installed need not be those that RFS would fetch.
    """
    names = [member.name for member in snapshot.members]
    return snapshot.root == "." and all(name.isascii() and not _AMBIGUOUS.search(name) for name in names)
