"""What a folder's templates show without evaluation, so that modules are not taken for stacks."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from policy_gate.errors import InputError
from policy_gate.hcl.syntax import Block, Literal
from policy_gate.model.snapshot import Snapshot
from policy_gate.terraform.loading.declarations import Declaration, ModuleCall, Provider, Resource
from policy_gate.terraform.loading.files import Folder, is_override, root_template_paths
from policy_gate.terraform.loading.module import read_module
from policy_gate.terraform.loading.sources import is_local, local_folder
from policy_gate.terraform.problems import Problems
from policy_gate.terraform.provider.facts import ProviderFacts

_MAY_HAVE_BACKEND = re.compile(rb"\b(backend|cloud)\b")


class Outline(NamedTuple):
    may_create_nothing: bool  # it has resources, and each has count, for_each or enabled
    has_provider: bool  # a default configuration, as a root module has


class Calls(NamedTuple):
    folders: dict[str, bool]  # in the snapshot's tree, and whether a call has no count, for_each or enabled
    are_computed: bool = False  # some source is an expression, so there may be more


def local_calls(snapshot: Snapshot) -> Calls:
    root = Folder(snapshot, snapshot.root)
    # Most files call no module, and need not be parsed to see that.
    paths = [
        path for path in root_template_paths(snapshot) if is_override(path) or _may_call(snapshot.read(path))
    ]
    folders, are_computed = dict[str, bool](), False
    for call in _declarations(snapshot, paths):
        source = call.source.value if isinstance(call, ModuleCall) and call.source else None
        are_computed |= source is not None and type(source) is not Literal
        if isinstance(call, ModuleCall) and type(source) is Literal and is_local(str(source.value)):
            with suppress(InputError):  # it lies outside, which the check will report
                folder = local_folder(root, str(source.value)).path
                folders[folder] = folders.get(folder, False) or call.repetition is None
    return Calls(folders, are_computed)


def _may_call(text: bytes) -> bool:
    return text.count(b"module") > text.count(b"path.module")


def outline_of(snapshot: Snapshot) -> Outline:
    found = list(_declarations(snapshot, root_template_paths(snapshot)))
    resources = [each for each in found if isinstance(each, Resource) and each.mode == "resource"]
    return Outline(
        bool(resources) and all(each.repetition for each in resources),
        any(isinstance(each, Provider) and not each.name.alias for each in found),
    )


def backends_of(snapshot: Snapshot) -> list[Block]:
    """Its `backend` and `cloud` blocks."""
    paths = [path for path in root_template_paths(snapshot) if _MAY_HAVE_BACKEND.search(snapshot.read(path))]
    settings = read_module(snapshot, paths, ProviderFacts(), {}, Problems()).settings
    return [inner for block in settings for inner in block.body.blocks if inner.type in ("backend", "cloud")]


def _declarations(snapshot: Snapshot, paths: Sequence[str]) -> Iterator[Declaration]:
    """What is wrong with them is left for the check to report."""
    yield from read_module(snapshot, paths, ProviderFacts(), {}, Problems()).declarations.values()
