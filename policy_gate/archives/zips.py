"""Zip archives."""

import copy
import io
import stat
import struct
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from policy_gate.archives.contents import Contents
from policy_gate.errors import InputError
from policy_gate.limits import Limits
from policy_gate.model.snapshot import ArchiveMember

_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
_MADE_ON_WINDOWS = 0
_MADE_ON_UNIX = 3
_DIRECTORY_ENTRY = b"PK\x01\x02"
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, OverflowError, RuntimeError)


def read_zip(data: bytes, name: str, limits: Limits) -> Contents:
    """Every file of a zip. Nothing is unpacked until all the members have been checked."""
    # zipfile builds the whole directory on opening, so its length is bounded beforehand.
    limits.check("files", data.count(_DIRECTORY_ENTRY), "The number of members", name)
    contents = Contents(name, limits)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = archive.infolist()
            _check_count(data, len(entries))
            encoding = _encoding_of_names(entries)
            wanted = {path: entry for entry in entries if (path := _admit(entry, encoding, contents))}
            contents.files = {path: _unpack(archive, entry) for path, entry in wanted.items()}
            contents.comment = archive.comment
    except _DAMAGE as error:
        detail = str(error)[:200] or "it ends too early"
        raise InputError(f"The zip is corrupt: {detail}", "Make or download it again.", name) from None
    return contents


def names_in_zip(path: Path) -> list[str]:
    """Nothing is unpacked. What is no readable zip has none."""
    with suppress(OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        if path.is_file():
            with zipfile.ZipFile(path) as archive:
                return archive.namelist()
    return []


def write_zip(files: Mapping[str, bytes], comment: bytes = b"") -> bytes:
    """The same files give the same bytes anywhere. Nothing is compressed, as zlib's builds differ."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = comment
        for path in sorted(files):
            entry = zipfile.ZipInfo(path)
            entry.create_system = _MADE_ON_UNIX
            entry.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, files[path])
    return buffer.getvalue()


def _check_count(data: bytes, found: int) -> None:
    """zipfile does not notice when a damaged entry swallows the ones after it."""
    (stated,) = struct.unpack_from("<H", data, data.rindex(b"PK\x05\x06") + 10)
    if stated not in (found & 0xFFFF, 0xFFFF):
        raise zipfile.BadZipFile(f"its directory lists {found} of {stated} members")


def _encoding_of_names(entries: list[zipfile.ZipInfo]) -> str:
    """The encoding of the names that do not state theirs: macOS writes UTF-8, Chinese Windows GBK."""
    unmarked = [entry for entry in entries if not entry.flag_bits & _UTF8_NAME]
    names = b"/".join(entry.orig_filename.encode("cp437") for entry in unmarked)
    from_windows = any(entry.create_system == _MADE_ON_WINDOWS for entry in unmarked)
    # A short GBK name can be valid UTF-8 by chance, but then it reads as two-byte characters only.
    doubtful = from_windows and max(names, default=0) < 0xE0
    for encoding in ("gbk", "utf-8") if doubtful else ("utf-8", "gbk"):
        try:
            names.decode(encoding)
        except UnicodeDecodeError:
            continue
        return encoding
    return "cp437"


def _admit(entry: zipfile.ZipInfo, encoding: str, contents: Contents) -> str | None:
    name = entry.orig_filename
    if not entry.flag_bits & _UTF8_NAME:
        name = name.encode("cp437").decode(encoding)
    is_folder = name.endswith(("/", "\\"))
    path = contents.admit(ArchiveMember(name, entry.file_size, is_folder))
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise contents.refusal(name, "is a symbolic link", "Put the file itself in the zip.")
    if entry.flag_bits & _ENCRYPTED:
        raise contents.refusal(name, "is encrypted", "Make the zip without a password.")
    if is_folder and entry.file_size:
        raise contents.refusal(name, "is named as a folder but has content")
    # zipfile cannot bound what bzip2 and LZMA unpack to.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise contents.refusal(name, "uses an unsupported compression method", "Make the zip with Deflate.")
    return path


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    # zipfile stops at the stated size. Asking for one byte more shows up a header that understates it.
    longer = copy.copy(entry)
    longer.file_size += 1
    with archive.open(longer) as stream:
        data = stream.read(longer.file_size)
    if len(data) != entry.file_size:
        raise zipfile.BadZipFile(f"{entry.filename!r} is not of the size that its header states")
    return data
