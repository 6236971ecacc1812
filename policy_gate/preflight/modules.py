"""Where RFS takes modules and providers from, and how many."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from policy_gate.hcl.syntax import Expression, ObjectOf
from policy_gate.model.policy import Hit
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.stack import Stack
from policy_gate.preflight.objections import Site, objection, only_on
from policy_gate.preflight.templates import UploadedModule, WrittenCall, is_uploaded, plain_string
from policy_gate.preflight.versions import check_private_version, check_public_version
from policy_gate.source import Span

_DEEPEST = 3
_MOST_CALLS: dict[Site, int] = {"China": 50, "international": 25}
_PRIVATE_MODULE = (
    r"rf://rfs\.[a-z0-9-]+\.myhuaweicloud\.[a-z]+/private/[^/?]+/[^/?]+\?version==\d+\.\d+\.\d+[\w.+-]*"
)
_PRIVATE_FORM = "rf://rfs.REGION.myhuaweicloud.com/private/DOMAIN_ID/NAME?version==1.2.3"
_PROVIDER = "huaweicloud"
_PROVIDER_SOURCE = "huawei.com/provider/huaweicloud"
_PRIVATE_SOURCE = "huawei.com/private-provider/"
_KNOWN_SOURCES = ("huawei.com/provider/", _PRIVATE_SOURCE, "terraform.io/builtin/")


class _Requirement(NamedTuple):
    name: str
    source: str
    span: Span  # of the source, if it has one
    versions: list[Expression]  # its own, and those of its provider blocks


def check_modules(
    snapshot: Snapshot, modules: Mapping[str, UploadedModule], stack: Stack, site: Site | None
) -> Iterator[Hit]:
    for module in modules.values():
        for call in module.calls:
            if problem := _source_problem(snapshot, call):
                yield objection("rfs-module-source", f"{call.name} {problem}", call.name, call.written.span)
        yield from _check_providers(module)
    yield from _check_unversioned(modules.values())
    levels = _calls_by_level(modules, snapshot.root)
    for call in levels[_DEEPEST]:
        message = f"{call.name} is nested {_DEEPEST + 1} deep, and RFS takes {_DEEPEST} at most"
        yield objection("rfs-module-depth", message, call.name, call.block.header)
    calls = sum(sum(level.values()) for level in levels)
    instances = sum(entity.section == "modules" for entity in stack.entities.values())
    yield from _check_count(calls, instances, site)


def _source_problem(snapshot: Snapshot, call: WrittenCall) -> str | None:
    """The source is not quoted: a Git address may hold a password."""
    if call.source is None:
        return "has a source that is not a plain string"
    if call.folder is not None:
        if snapshot.file is not None:
            return "is a local module, which a lone file does not bring along: deploy the directory"
        return None if is_uploaded(snapshot, call.folder) else "lies outside the root module's folder"
    if call.source.startswith("rf://"):
        return None if re.fullmatch(_PRIVATE_MODULE, call.source) else f"needs a source like {_PRIVATE_FORM}"
    return "comes from a registry, Git or a URL, and RFS takes only local and private (rf://) modules"


def _calls_by_level(modules: Mapping[str, UploadedModule], root: str) -> list[dict[WrittenCall, int]]:
    """Down to the first level that is too deep: each call, and the number of ways that lead to it."""
    levels = [dict.fromkeys(modules[root].calls, 1)]
    for _ in range(_DEEPEST):
        ways_in: dict[str, int] = {}
        for call, ways in levels[-1].items():
            if call.folder and call.folder in modules:
                ways_in[call.folder] = ways_in.get(call.folder, 0) + ways
        levels.append({call: ways for folder, ways in ways_in.items() for call in modules[folder].calls})
    return levels


def _check_count(calls: int, instances: int, site: Site | None) -> Iterator[Hit]:
    deciding: Site = site or ("China" if calls > _MOST_CALLS["China"] else "international")
    most = _MOST_CALLS[deciding]
    if calls > most:
        message = f"The stack has {calls:,} module calls, and RFS's {deciding} site takes {most} at most"
        hit = objection("rfs-module-count", message, "calls")
        yield from [hit] if deciding == "China" else only_on("international", site, hit)
    elif instances > most:
        message = f"The stack has {instances:,} module instances: over {most} if RFS counts each as a module"
        yield objection("rfs-near-limit", message, "modules")


def _check_providers(module: UploadedModule) -> Iterator[Hit]:
    requirements = _requirements(module)
    for requirement in requirements.values():
        yield from _check_requirement(requirement)
    accounted_for = {*requirements, "terraform"}
    for block in module.blocks("resource", "data"):
        name = "".join(block.labels[:1]).partition("_")[0]
        if name not in accounted_for and "provider" not in block.body.attributes:
            accounted_for.add(name)
            wanted = f'"{_PROVIDER_SOURCE}"' if name == _PROVIDER else "one that RFS offers"
            message = f"required_providers gives no source for {name}; it should be {wanted}"
            yield objection("rfs-provider-requirement", message, name, block.header)


def _requirements(module: UploadedModule) -> dict[str, _Requirement]:
    found = {}
    lists = (inner for block in module.blocks("terraform") for inner in block.body.blocks)
    for listed in (each for each in lists if each.type == "required_providers"):
        for name, attribute in listed.body.attributes.items():
            items: dict[str | None, Expression] = {"version": attribute.value}
            if isinstance(attribute.value, ObjectOf):
                items = {plain_string(key): item for key, item in attribute.value.items}
            written = items.get("source")
            source = (plain_string(written) or "").lower() if written else ""
            versions = [items["version"]] if "version" in items else []
            found[name] = _Requirement(name, source, (written or attribute).span, versions)
    for block in module.blocks("provider"):
        if (requirement := found.get("".join(block.labels))) and "version" in block.body.attributes:
            requirement.versions.append(block.body.attributes["version"].value)
    return found


def _check_requirement(requirement: _Requirement) -> Iterator[Hit]:
    name, source, span, versions = requirement
    is_private = source.startswith(_PRIVATE_SOURCE)
    if source.rpartition("/")[2] == _PROVIDER and source != _PROVIDER_SOURCE and not is_private:
        message = f'RFS has the provider under "{_PROVIDER_SOURCE}", not "{source}"'
        yield objection("rfs-provider-source", message, name, span)
    elif not source.startswith(_KNOWN_SOURCES):
        message = f"The provider {name} has no source under huawei.com/, where RFS keeps its providers"
        yield objection("rfs-provider-requirement", message, name, span)
    for version in versions:
        if is_private:
            yield from check_private_version(name, version)
        elif source == _PROVIDER_SOURCE:
            yield from check_public_version(name, version)


def _check_unversioned(modules: Iterable[UploadedModule]) -> Iterator[Hit]:
    """One module's version serves them all."""
    requirements = [each for module in modules for each in _requirements(module).values()]
    settled = {each.source for each in requirements if any(map(plain_string, each.versions))}
    for name, source, span, _ in requirements:
        if source.startswith(_PRIVATE_SOURCE) and source not in settled:
            settled.add(source)
            message = (
                f"The private provider {name} has no version, and RFS takes one only at an exact version"
            )
            yield objection("rfs-provider-requirement", message, f"{name}:version", span)
