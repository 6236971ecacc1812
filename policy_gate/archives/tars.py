"""Compressed tar archives: OPA's bundles, which are gzipped, and modules."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zlib
from collections.abc import Callable, Iterator, Mapping

from policy_gate.archives.contents import Contents
from policy_gate.errors import InputError
from policy_gate.limits import MIB, Limits
from policy_gate.model.snapshot import ArchiveMember

_DAMAGE = (tarfile.TarError, zlib.error, lzma.LZMAError, OSError, EOFError, ValueError)
_EXTENSIONS = (tarfile.XHDTYPE, tarfile.XGLTYPE, tarfile.GNUTYPE_LONGNAME)
_EXTENSION_BYTES = MIB // 16
_OPENERS: dict[str, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    "gz": gzip.open,
    "bz2": bz2.open,
    "xz": lzma.open,
}


def read_tar(data: bytes, name: str, limits: Limits, compression: str = "gz") -> Contents:
    """Walks the headers itself: TarFile takes a damaged one for the end, and bounds no extended one."""
    contents = Contents(name, limits)
    try:
        plain, long_name = _decompress(data, compression, name, limits), None
        for count, (entry, body) in enumerate(_entries(plain)):
            limits.check("files", count // 3, "The number of members", name)
            if entry.type in _EXTENSIONS:
                long_name = _name_in_extension(entry, body) or long_name
                continue
            entry.name, long_name = long_name or entry.name, None
            if path := _admit(entry, contents):
                contents.files[path] = bytes(body)
    except _DAMAGE as error:
        raise InputError(f"The bundle is corrupt: {error}", "Make or download it again.", name) from None
    return contents


def write_tar(files: Mapping[str, bytes]) -> bytes:
    """The same files give the same bytes anywhere. Nothing is compressed, as zlib's builds differ."""
    plain = io.BytesIO()
    with tarfile.open(fileobj=plain, mode="w", format=tarfile.PAX_FORMAT, encoding="utf-8") as archive:
        for path in sorted(files):
            entry = tarfile.TarInfo(path)
            entry.size = len(files[path])
            archive.addfile(entry, io.BytesIO(files[path]))
    return _gzip_stored(plain.getvalue())


def _gzip_stored(data: bytes) -> bytes:
    """Even at level 0, zlib's builds cut their blocks at different places."""
    pieces = [b"\x1f\x8b\x08\0\0\0\0\0\0\xff"]
    for start in range(0, len(data), 0xFFFF):
        block = data[start : start + 0xFFFF]
        is_last = start + len(block) == len(data)
        lengths = len(block).to_bytes(2, "little") + (len(block) ^ 0xFFFF).to_bytes(2, "little")
        pieces += [bytes([is_last]), lengths, block]
    pieces += [zlib.crc32(data).to_bytes(4, "little"), (len(data) & 0xFFFFFFFF).to_bytes(4, "little")]
    return b"".join(pieces)


def _decompress(data: bytes, compression: str, name: str, limits: Limits) -> bytearray:
    plain = bytearray()
    with _OPENERS[compression](io.BytesIO(data)) as stream:
        while chunk := stream.read(MIB):
            limits.check("unpacked_bytes", len(plain) + len(chunk), "The unpacked size", name)
            plain += chunk
    return plain


def _entries(plain: bytearray) -> Iterator[tuple[tarfile.TarInfo, memoryview]]:
    view, offset, block = memoryview(plain), 0, tarfile.BLOCKSIZE
    while any(header := bytes(view[offset : offset + block])):
        try:
            entry = tarfile.TarInfo.frombuf(header, "utf-8", "surrogateescape")
        except tarfile.HeaderError:
            raise tarfile.ReadError("a member's header is damaged") from None
        offset += block
        if not 0 <= entry.size <= len(plain) - offset or (entry.isdir() and entry.size):
            raise tarfile.ReadError("a member is not of the size that its header states")
        yield entry, view[offset : offset + entry.size]
        offset += entry.size + -entry.size % block
    if not header or plain.count(0, offset) != len(plain) - offset:
        raise tarfile.ReadError("it does not end where it should")


def _name_in_extension(entry: tarfile.TarInfo, body: memoryview) -> str | None:
    if len(body) > _EXTENSION_BYTES:
        raise tarfile.ReadError("a member's header is too long")
    text = bytes(body)
    if entry.type == tarfile.GNUTYPE_LONGNAME:
        return text.rstrip(b"\0").decode("utf-8", "surrogateescape")
    if b" GNU.sparse." in text or b" size=" in text:
        raise tarfile.ReadError("a member is sparse, or too large for its header")
    path = re.search(rb"^\d+ path=(.*)$", text, re.MULTILINE)
    return path[1].decode("utf-8", "surrogateescape") if path and entry.type == tarfile.XHDTYPE else None


def _admit(entry: tarfile.TarInfo, contents: Contents) -> str | None:
    if entry.type not in (tarfile.REGTYPE, tarfile.AREGTYPE, tarfile.DIRTYPE):
        hint = "Put the file itself in the bundle."
        raise contents.refusal(entry.name, "is a link or a special file", hint)
    # OPA starts every name with a slash, which stands for the bundle's root.
    return contents.admit(ArchiveMember(entry.name.lstrip("/"), entry.size, entry.isdir()))
