"""Packing a policy set into one file, and uploading that under a version that never changes."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from policy_gate.archives.tars import write_tar
from policy_gate.archives.zips import write_zip
from policy_gate.errors import PolicyError, UsageError
from policy_gate.limits import Limits
from policy_gate.model.policy import PolicySet
from policy_gate.model.snapshot import digest_of
from policy_gate.policysets.files import PACKED_COMMENT, SIGNATURES, files_in_object
from policy_gate.policysets.signatures import FindOpa, sign
from policy_gate.storage.address import is_remote, shown_address
from policy_gate.storage.client import AlreadyExistsError, Storage

Suffix = Literal[".zip", ".tar.gz"]

_NUMBER = r"(?:0|[1-9][0-9]*)"
_LABEL = rf"(?:{_NUMBER}|[0-9]*[A-Za-z-][0-9A-Za-z-]*)"
_VERSION = re.compile(rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:-{_LABEL}(?:\.{_LABEL})*)?")


@dataclass(frozen=True, slots=True)
class Signer:
    key: Path
    algorithm: str
    opa: FindOpa


@dataclass(frozen=True, slots=True)
class Pushed:
    pinned: str  # the address, with `#sha256=...`
    created: bool  # False if this version was there already, with the same content


def suffix_of(name: str) -> Suffix | None:
    name = name.lower()
    if name.endswith(".zip"):
        return ".zip"
    return ".tar.gz" if name.endswith((".tar.gz", ".tgz")) else None


def pack(policies: PolicySet, suffix: Suffix, limits: Limits, signer: Signer | None = None) -> bytes:
    """Loading the result gives the same set, with the same digest."""
    files = dict(policies.files)
    for path in files:
        if re.search(r"[\\\ud800-\udfff]|\A(?:[A-Za-z]:|__MACOSX)/", path):
            raise PolicyError(
                f"The name {path!r} cannot be kept in an archive", "Rename it.", policies.source
            )
    if signer is not None:
        files[SIGNATURES] = sign(files, signer.key, signer.algorithm, signer.opa, limits)
    return write_zip(files, PACKED_COMMENT) if suffix == ".zip" else write_tar(files)


def versioned(destination: str, version: str) -> str:
    """The address of a version under a prefix, without its suffix."""
    if not _VERSION.fullmatch(version):
        hint = "Write it like 1.4.0 or 2.0.0-rc.1, with no v before it and no +build after it."
        raise UsageError(f"{version!r} is not a semantic version", hint)
    if not is_remote(destination) or suffix_of(destination) or "?" in destination or "#" in destination:
        raise UsageError("The destination must be a prefix in OBS, such as obs://BUCKET/policies")
    return f"{destination.strip().rstrip('/')}/{version}"


def push(packed: bytes, suffix: Suffix, stem: str, *, storage: Storage, region: str | None) -> Pushed:
    """Upload to `stem`, an address from `versioned`. A version stands for one set in both formats."""
    digest = _digest(suffix, packed, storage.limits)
    hint = "A version never changes. Push this set under a new one."
    other = storage.find(stem + (".tar.gz" if suffix == ".zip" else ".zip"), region)
    if other is not None and _digest(other.name, other.content, storage.limits) != digest:
        raise AlreadyExistsError(f"{other.evidence.address} already exists, with different content", hint)
    try:
        stored = storage.put(stem + suffix, packed, region)
    except AlreadyExistsError as error:
        raise AlreadyExistsError(error.message, hint) from None
    return Pushed(f"{shown_address(stem + suffix)}#sha256={digest}", stored.created)


def _digest(name: str, packed: bytes, limits: Limits) -> str:
    files = files_in_object(name, packed, limits)
    files.pop(SIGNATURES, None)
    return digest_of(files)
