"""Which stack each loose variable file is for, and which environment it describes."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from policy_gate.gate.search.roots import AUTOMATIC_VARIABLES
from policy_gate.model.variables import VARIABLE_SUFFIXES

# Words of a file's or folder's name. These say nothing of an environment, so a file of only them is for all.
_GENERIC = frozenset(
    "all base common config configs default defaults env environment environments envs global globals inputs "  # noqa: SIM905
    "json main settings shared terraform tfvars values variables vars workspace workspaces".split()
)
# But these also name workspaces and accounts.
_PERHAPS_ENVIRONMENTS = frozenset({"default", "global", "main", "shared"})
# Such a file holds placeholders, one person's values, or the settings of a backend.
_NOT_DEPLOYED = frozenset({"backend", "dist", "example", "examples", "sample", "template"})


class StackFacts(NamedTuple):
    declared: frozenset[str]
    unset: frozenset[str]  # those with no default, and no value in a file that Terraform reads by itself
    has_values: bool  # there is such a file
    uses_workspace: bool


@dataclass
class StackEntry:
    path: Path
    var_files: list[Path] = field(default_factory=list)
    environments: dict[str, list[Path]] = field(default_factory=dict)
    workspaces: dict[str, str] = field(default_factory=dict)  # by environment, if the stack reads it


def assign(
    files: Mapping[Path, frozenset[str]], stacks: Mapping[Path, StackFacts]
) -> tuple[list[StackEntry], list[Path]]:
    """Each file comes with the names that it sets. Gives the entries, and the files that suit no stack."""
    given: dict[Path, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    spellings: dict[Path, tuple[str, ...]] = {}
    parts: set[Path] = set()  # each sets what no other file of its environment's folder does
    left = []
    for file, names in sorted(files.items()):
        if file.parent in stacks and AUTOMATIC_VARIABLES.fullmatch(file.name):
            continue
        top, owners = _owners(file, names, stacks)
        words = [_words(part) for part in file.relative_to(top).parts]
        if not owners or any(_NOT_DEPLOYED.intersection(map(str.lower, each)) for each in words):
            left.append(file)
            continue
        siblings = [files[each] for each in files if each.parent == file.parent and each != file]
        is_part = bool(siblings) and all(map(names.isdisjoint, siblings))
        for owner in owners:
            own = owner.relative_to(top).parts
            # `prod/network.tfvars` and `prod/compute.tfvars` are deployed together.
            if name := _environment(words[:-1], own) if is_part else "":
                parts.add(file)
            name = name or _environment(words, own)
            given[owner][name].append(file)
            spellings[file] = _spelling(file.relative_to(top), name)
    entries = [
        _entry(
            path, _layered(_told_apart(path, found, spellings, files), parts), stacks[path], files, spellings
        )
        for path, found in sorted(given.items())
    ]
    return entries, left


def _workspace(environment: str, spelling: tuple[str, ...]) -> str:
    """As the file's name spells it. A slash cannot be in a workspace's name."""
    first, *rest = environment.partition("@")[0].split("-")
    joints = [each if re.fullmatch(r"[\w.+-]+", each) else "-" for each in spelling] or ["-"] * len(rest)
    return first + "".join(joint + word for joint, word in zip(joints, rest, strict=True))


def _spelling(file: Path, name: str) -> tuple[str, ...]:
    """What stands between the words of the environment's name in the file's path."""
    words = (rf"(?<![^\W_]){re.escape(word)}(?![^\W_])" for word in name.split("-"))
    found = re.search("(.+?)".join(words), file.as_posix())
    return found.groups() if found else ()


def _told_apart(
    stack: Path,
    found: dict[str, list[Path]],
    spellings: Mapping[Path, tuple[str, ...]],
    files: Mapping[Path, frozenset[str]],
) -> dict[str, list[Path]]:
    """`eu-prod.tfvars` and `eu/prod.tfvars` stay apart, and so do files that would hide each other."""
    apart: dict[str, list[Path]] = {}
    for name, group in found.items():
        pairs = combinations(group, 2)
        if name and any(spellings[one] != spellings[two] or files[one] & files[two] for one, two in pairs):
            apart |= {f"{name}@{Path(os.path.relpath(file, stack)).as_posix()}": [file] for file in group}
        else:
            apart[name] = group
    return apart


def _layered(found: dict[str, list[Path]], parts: set[Path]) -> dict[str, list[Path]]:
    """Beside `prod/eu.tfvars` and `prod/us.tfvars`, `prod/common.tfvars` is for both, and no environment."""
    layered = dict(found)
    for name, group in found.items():
        beside = [each for each in found if each != name and found[each][0].parent == group[0].parent]
        if beside and parts.issuperset(group):
            layered |= {each: [*group, *found[each]] for each in beside}
            del layered[name]
    return layered


def _owners(file: Path, names: frozenset[str], stacks: Mapping[Path, StackFacts]) -> tuple[Path, list[Path]]:
    """The stack that holds the file, or else the nearest that declare most of what it sets.

    The first value is the folder that holds both it and them.
    """
    for top in file.parents:
        near = [top] if top in stacks else [path for path in stacks if path.is_relative_to(top)]
        if near:
            if not file.name.endswith(VARIABLE_SUFFIXES):  # plain JSON must leave no doubt
                return top, [top] if file.parent in stacks and names and names <= stacks[top].declared else []
            least = 1 if top in stacks else len(names) // 2 + 1
            named = [path for path in near if path != top and path.name in (*file.parts, *_words(file.name))]
            return top, [path for path in named or near if len(names & stacks[path].declared) >= least]
    return file.parent, []


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name)


def _environment(parts: Iterable[list[str]], stack: Iterable[str]) -> str:
    """`envs/prod.tfvars` and `envs/prod/terraform.tfvars` are both `prod`. Empty if it is for all."""
    own = [_words(name) for name in stack]
    telling = ([word for word in words if word.lower() not in (*_GENERIC, "auto")] for words in parts)
    return "-".join(word for words in telling if words not in own for word in words)


def _entry(
    path: Path,
    found: dict[str, list[Path]],
    facts: StackFacts,
    files: Mapping[Path, frozenset[str]],
    spellings: Mapping[Path, tuple[str, ...]],
) -> StackEntry:
    shared = found.pop("", [])
    unset = facts.unset.difference(*(files[file] for file in shared))
    # With environments, the stack is no longer checked bare. It should be, if it can be deployed so.
    is_bare_too = (facts.has_values and not unset) or (len(found) == 1 and not (facts.unset or shared))
    further: dict[str, list[Path]] = {"default": []} if found and is_bare_too else {}
    # A file that would do alone must not be checked only beneath another's values.
    for file in shared:
        words = _words(os.path.relpath(file, path))
        name = next((word for word in reversed(words) if word.lower() in _PERHAPS_ENVIRONMENTS), None)
        others = (each for group in (shared, *found.values()) for each in group if each != file)
        if name and facts.unset <= files[file] and any(files[file] & files[each] for each in others):
            further[name] = [file]
    workspaces = {name: name for name in further}
    workspaces |= {name: _workspace(name, spellings[group[-1]]) for name, group in found.items()}
    if further and not found:
        further.setdefault("all", [])  # our own word, which names no workspace
    return StackEntry(path, shared, further | dict(found), workspaces if facts.uses_workspace else {})
