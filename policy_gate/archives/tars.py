"""Gzipped tar archives, the form of OPA's bundles."""

import gzip
import io
import tarfile
import zlib
from collections.abc import Mapping

from policy_gate.archives.contents import Contents
from policy_gate.errors import InputError
from policy_gate.limits import MIB, Limits
from policy_gate.model.snapshot import ArchiveMember

_DAMAGE = (tarfile.TarError, zlib.error, OSError, EOFError, ValueError, OverflowError, RecursionError)


def read_tar(data: bytes, name: str, limits: Limits) -> Contents:
    contents = Contents(name, limits)
    try:
        plain = _gunzip(data, name, limits)
        with tarfile.open(fileobj=plain, mode="r:", encoding="utf-8") as archive:
            for entry in archive:
                if (path := _admit(entry, contents)) and (stream := archive.extractfile(entry)):
                    contents.files[path] = stream.read()
            # tarfile takes a damaged header for the end of the archive.
            plain.seek(archive.offset)
            if any(chunk.strip(b"\0") for chunk in iter(lambda: plain.read(MIB), b"")):
                raise tarfile.ReadError("a member's header is damaged")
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


def _gunzip(data: bytes, name: str, limits: Limits) -> io.BytesIO:
    plain = io.BytesIO()
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        while chunk := stream.read(MIB):
            limits.check("unpacked_bytes", plain.tell() + len(chunk), "The unpacked size", name)
            plain.write(chunk)
    plain.seek(0)
    return plain


def _admit(entry: tarfile.TarInfo, contents: Contents) -> str | None:
    if entry.size < 0 or entry.issparse() or not (entry.isfile() or entry.isdir()):
        raise contents.refusal(
            entry.name, "is a link or a special file", "Put the file itself in the bundle."
        )
    # OPA starts every name with a slash, which stands for the bundle's root.
    return contents.admit(ArchiveMember(entry.name.lstrip("/"), entry.size, entry.isdir()))
