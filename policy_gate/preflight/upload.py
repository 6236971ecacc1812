"""RFS's limits on the uploaded file or zip."""

import codecs
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence

from policy_gate.archives.zips import write_zip
from policy_gate.errors import InputError
from policy_gate.limits import MIB
from policy_gate.model.policy import Hit
from policy_gate.model.snapshot import ArchiveMember, Snapshot
from policy_gate.preflight.objections import objection
from policy_gate.preflight.packing import files_of
from policy_gate.preflight.templates import TEMPLATE_SUFFIXES, UploadedModule, files_in
from policy_gate.source import SourceFile, Span, decode_text

MOST_INLINE_BYTES = 51_200

_DECIMAL_MEGABYTE = 1_000_000
_MOST_FILES = 100
_LONGEST_NAME = 255
_LONGEST_PATH = 2048
_UTF8_NAME_FLAG = 0x800


def check_upload(snapshot: Snapshot, modules: Sequence[UploadedModule]) -> Iterator[Hit]:
    if snapshot.file is not None:
        yield from _check_lone_file(snapshot, snapshot.file)
    elif snapshot.packed is not None:
        yield from _check_zip(len(snapshot.packed), snapshot.members)
        yield from _check_names(snapshot.packed, snapshot.members)
    else:
        files = files_of(snapshot, modules)
        members = [ArchiveMember(path, len(data), False) for path, data in files.items()]
        yield from _check_zip(len(write_zip(files)), members)
    for path, data in _templates(snapshot, modules).items():
        yield from _check_template(snapshot.shown(path), data)
    for module in modules:
        if snapshot.file is None and not module.unread:
            for path in files_in(snapshot, module.folder, (".tofu", ".tofu.json")):
                message = (
                    f'RFS does not read "{snapshot.shown(path)}", so it would not deploy what was checked'
                )
                yield objection("rfs-file-type", message, path)


def _check_size(rule: str, what: str, size: int, code: str = "") -> Iterator[Hit]:
    if size > MIB:
        yield objection(rule, f"{what} is {size:,} bytes, and RFS takes 1 MB at most{code}", what)
    elif size > _DECIMAL_MEGABYTE:
        message = f"{what} is {size:,} bytes: too large if RFS's 1 MB means 1,000,000 bytes"
        yield objection("rfs-near-limit", message, what)


def _check_lone_file(snapshot: Snapshot, path: str) -> Iterator[Hit]:
    if not path.endswith(TEMPLATE_SUFFIXES):
        yield objection("rfs-file-type", f'RFS does not read "{snapshot.shown(path)}"', path)
    size = len(snapshot.read(path))
    yield from _check_size("rfs-file-size", "The template", size)
    if MOST_INLINE_BYTES < size <= MIB and snapshot.region is None:
        message = f"The template is {size:,} bytes, and template_body takes {MOST_INLINE_BYTES:,} at most"
        yield objection("rfs-inline-size", message, "size")


def _check_zip(packed_size: int, members: Sequence[ArchiveMember]) -> Iterator[Hit]:
    files = [member for member in members if not member.is_folder]
    yield from _check_size("rfs-zip-size", "The zip", packed_size, " (RF.10011042)")
    yield from _check_size(
        "rfs-zip-size", "The unpacked zip", sum(file.size for file in files), " (RF.10011026)"
    )
    if len(files) > _MOST_FILES:
        message = f"The zip holds {len(files):,} files, and RFS takes {_MOST_FILES} at most (RF.10011041)"
        yield objection("rfs-zip-file-count", message, "files")
    elif len(members) > _MOST_FILES:
        message = f"The zip holds {len(members):,} members: over {_MOST_FILES} if RFS counts folders as files"
        yield objection("rfs-near-limit", message, "files")
    tidy = [posixpath.normpath(file.name.replace("\\", "/")) for file in files]
    if not any(path.endswith(TEMPLATE_SUFFIXES) and "/" not in path for path in tidy):
        message = "The zip has no .tf or .tf.json file at its root, only within a folder (RF.10011157)"
        yield objection("rfs-zip-root", message, "root")
    for member in members:
        if problem := _path_problem(member):
            yield objection("rfs-zip-path", f'The path "{_short(member.name)}" {problem}', member.name)
    for path in tidy:
        yield from _check_special_file(path)


def _path_problem(member: ArchiveMember) -> str | None:
    segments = re.split(r"[/\\]", member.name[:-1] if member.is_folder else member.name)
    if member.name.startswith("/"):
        return 'begins with "/" (RF.10011155)'
    if any(segment in ("", ".", "..") for segment in segments):
        return 'has an empty, "." or ".." segment (RF.10011156)'
    if max(map(_byte_length, segments)) > _LONGEST_NAME:
        return f"has a name of over {_LONGEST_NAME} bytes (RF.10011152)"
    if _byte_length(member.name) > _LONGEST_PATH:
        return f"is over {_LONGEST_PATH} bytes long (RF.10011151)"
    return None


def _byte_length(name: str) -> int:
    return len(name.encode("utf-8", "replace"))


def _short(name: str) -> str:
    return name if len(name) <= 100 else f"{name[:60]}...{name[-30:]}"


def _check_special_file(path: str) -> Iterator[Hit]:
    if path.endswith((".auto.tfvars", ".tfvars.json")):
        message = f'The zip holds "{_short(path)}", which RFS may refuse as it does .tfvars (RF.10011025)'
        yield objection("rfs-special-file", message, path)
    elif path.endswith(".tfvars"):
        yield objection("rfs-zip-tfvars", f'The zip holds "{_short(path)}" (RF.10011025)', path)
    elif re.search(r"(?:^|[/_])override\.tf(?:\.json)?$", path):
        message = f'RFS does not say whether it applies the override file "{_short(path)}"'
        yield objection("rfs-special-file", message, path)


def _check_names(packed: bytes, members: Sequence[ArchiveMember]) -> Iterator[Hit]:
    """One finding for each kind of fault, since the tool that made the zip is to blame for them all."""
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        entries = archive.infolist()
    for member in members:
        if "\\" in member.name:
            message = f'"{_short(member.name)}" has a backslash, which RFS may not take to separate folders'
            yield objection("rfs-zip-names", message, "backslash")
            break
    for entry, member in zip(entries, members, strict=True):
        is_marked = entry.flag_bits & _UTF8_NAME_FLAG
        if not is_marked and entry.orig_filename.encode("cp437") != member.name.encode():
            message = f'The name "{_short(member.name)}" is stored in GBK or another code page, not in UTF-8'
            yield objection("rfs-zip-names", message, "encoding")
            break


def _templates(snapshot: Snapshot, modules: Sequence[UploadedModule]) -> Mapping[str, bytes]:
    """In a zip, those that no module call reaches are uploaded too."""
    paths = {path for module in modules for path in module.paths}
    for member in snapshot.members:
        path = posixpath.normpath(member.name.replace("\\", "/"))
        is_template = path.endswith(TEMPLATE_SUFFIXES) and not posixpath.basename(path).startswith(".")
        if is_template and snapshot.tree.kind(path) == "file":
            paths.add(path)
    return {path: snapshot.read(path) for path in sorted(paths)}


def _check_template(shown: str, data: bytes) -> Iterator[Hit]:
    try:
        text = decode_text(data, shown)
    except InputError:
        yield objection("rfs-encoding", f'"{shown}" is not UTF-8 (RF.10011085)', shown)
        return
    start = Span(SourceFile(shown, text), 0, 0)
    is_json = shown.endswith(".json")
    if is_json and data.startswith(codecs.BOM_UTF8):
        yield objection("rfs-encoding", "The file begins with a byte-order mark (RF.10011120)", "mark", start)
    if is_json != text.lstrip().startswith(("{", "[")):
        message = f"The file is {'not ' * is_json}JSON, against what its name says (RF.10011075)"
        yield objection("rfs-file-type", message, "content", start)
