"""From a policy source to a verified policy set."""

import dataclasses
import hashlib
import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from policy_gate.config.settings import PolicySource, Settings
from policy_gate.errors import PolicyError, UsageError
from policy_gate.limits import Limits
from policy_gate.model.origin import RegionEvidence
from policy_gate.model.policy import BUILTIN, PolicySet
from policy_gate.model.snapshot import FileTree, digest_of, require_content
from policy_gate.policysets.builtin import builtin_set
from policy_gate.policysets.files import SIGNATURES, belongs, files_in_object, files_in_tree, is_wanted
from policy_gate.policysets.signatures import FindOpa, verify
from policy_gate.storage.address import is_remote
from policy_gate.storage.client import Fetched, Storage
from policy_gate.storage.local import (
    FolderTree,
    locate,
    portable,
    read_file,
    relative,
    repository_of,
    shown_path,
)

_PIN = re.compile(r"#(sha\d*[=:][^/]*)\Z", re.IGNORECASE)


class _Found(NamedTuple):
    source: str
    shown_under: str
    files: dict[str, bytes]
    container: bytes | None = None  # the one file that they came in
    region: RegionEvidence | None = None


def load_policy_set(
    source: PolicySource,
    *,
    settings: Settings,
    storage: Storage,
    region: str | None,
    opa: FindOpa | None = None,
) -> PolicySet:
    """`region` is the stack's, or None if that is not known yet. `opa` is called to verify a signature."""
    place, pin = split_pin(source.source)
    if place == BUILTIN:
        if source.verify_key is not None:
            raise UsageError("The built-in policies are not signed", "Pin them with builtin#sha256=...")
        _check_pin(pin, builtin_set(), None)
        return dataclasses.replace(builtin_set(), failure_mode=source.failure_mode)
    found = _in_obs(place, storage, region) if is_remote(place) else _on_disk(place, settings)
    return _verified(found, source, settings, opa)


def policy_set_of_tree(
    tree: FileTree, path: str, source: PolicySource, *, settings: Settings, opa: FindOpa | None = None
) -> PolicySet:
    """The set at `path` in any tree, such as a git commit. `source` gives its pin, key and failure mode."""
    kind = tree.kind(path)
    if kind is None:
        raise PolicyError("Cannot find the policies: no such file or directory", file=path)
    if kind == "folder":
        found = _Found(path, path, files_in_tree(tree, path, settings.limits))
    else:
        found = _in_object(path, path, tree.read(path), settings.limits)
    return _verified(found, source, settings, opa)


def split_pin(source: str) -> tuple[str, str | None]:
    """A source without its `#sha256=...`, and that digest. A mistyped pin must not pass for none."""
    match = _PIN.search(source)
    if match is None and not (is_remote(source) and "#" in source):
        return source, None
    if match is None or not re.fullmatch(r"sha256=[0-9a-f]{64}", match[1].lower()):
        raise UsageError("A policy source's pin must be #sha256= and then 64 hexadecimal digits")
    return source[: match.start()], match[1][-64:].lower()


def _on_disk(place: str, settings: Settings) -> _Found:
    path = locate(place, "policies")
    source = portable(Path(place).as_posix())
    if not path.is_dir():
        data = read_file(path, source, settings.limits)
        return _in_object(source, shown_path(path, path.parent), data, settings.limits)
    root = settings.root.resolve() if settings.root else None
    boundary = root if root and path.is_relative_to(root) else repository_of(path) or path
    tree = FolderTree(boundary, settings.limits, shown_path(boundary, boundary))
    files = files_in_tree(tree, relative(path, boundary), settings.limits)
    return _Found(source, shown_path(path, boundary), files)


def _in_obs(address: str, storage: Storage, region: str | None) -> _Found:
    fetched = storage.get_object_or_prefix(address, region, is_wanted)
    source = fetched.evidence.address
    if isinstance(fetched, Fetched):
        found = _in_object(source, fetched.name, fetched.content, storage.limits)
        return found._replace(region=fetched.evidence)
    return _Found(source, fetched.prefix.strip("/") or ".", fetched.files, region=fetched.evidence)


def _in_object(source: str, shown: str, data: bytes, limits: Limits) -> _Found:
    shown_under = posixpath.dirname(shown) or "." if shown.endswith(".rego") else shown
    return _Found(source, shown_under, files_in_object(shown, data, limits, source), data)


def _verified(found: _Found, source: PolicySource, settings: Settings, opa: FindOpa | None) -> PolicySet:
    files = {path: data for path, data in sorted(found.files.items()) if path != SIGNATURES and belongs(path)}
    if not any(path.endswith(".rego") for path in files):
        raise PolicyError("No rule loaded: the policy set has no .rego file", file=found.source)
    for path, data in files.items():  # a pointer is valid YAML
        require_content(data, posixpath.normpath(f"{found.shown_under}/{path}"))
    key = source.verify_key or settings.verify_key
    policies = PolicySet(
        found.source,
        files,
        digest_of(files),
        found.shown_under,
        source.failure_mode,
        found.region,
        signature_verified=key is not None,
        passed_over=tuple(sorted(path for path in found.files if not belongs(path))),
    )
    _check_pin(split_pin(source.source)[1], policies, found.container)
    if key is not None:
        if opa is None:
            raise PolicyError("A signature cannot be verified without OPA", file=found.source)
        verify(policies, found.files.get(SIGNATURES), key, opa, settings.limits)
    return policies


def _check_pin(pin: str | None, policies: PolicySet, container: bytes | None) -> None:
    if pin is None or pin == policies.sha256:
        return
    # The listing that a set's digest covers is no Rego and no archive, so the two kinds cannot be confused.
    if container is None or pin != hashlib.sha256(container).hexdigest():
        raise PolicyError(
            f"The policies do not match their pin: sha256 is {policies.sha256}, not {pin}",
            "If they were meant to change, review them and update the pin.",
            policies.source,
        )
