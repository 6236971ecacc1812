"""The wording of each note on what a run left out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from policy_gate.config.load import CONFIG_NAME
from policy_gate.errors import GateError, InputError
from policy_gate.gate.search.discovery import (
    TOOL_FOLDERS,
)
from policy_gate.model.stack import ModuleUse
from policy_gate.storage.local import SUBMODULE_HINT

_MOST_LISTED = 10
_MOST_RESOURCES = 3


class Omission(NamedTuple):
    one: str
    several: str
    hint: str

    def notes(self, items: Iterable[str]) -> list[GateError]:
        """One note, however many there are."""
        found = sorted(set(items))
        if len(found) < 2:
            return [InputError(self.one.format(item), self.hint) for item in found]
        heading = self.several.format(f"{len(found):,}")
        return [InputError(f"{heading}:\n{', '.join(_first(found, _MOST_LISTED))}", self.hint)]


VARIABLES = Omission(
    "No stack is given the variable file {}, so its values were not checked",
    "No stack is given these {} variable files, so their values were not checked",
    f"Give a file with --var-file, or list it in var_files under [[stacks]] in {CONFIG_NAME}. "
    "If it is not deployed, add it to `exclude`.",
)
CONFIGS = Omission(
    "{} was not read",
    "These {} configuration files were not read",
    "A run has one configuration. Run the gate in that folder, or name the file with --config.",
)
EXCLUDED = Omission(
    "{} is under [[stacks]], but was not checked, since it is excluded",
    "These {} paths are under [[stacks]], but were not checked, since they are excluded",
    "Narrow `exclude`, or drop the entry.",
)
OTHER_ENVIRONMENTS = Omission(
    "The stack {} was not checked, since it does not have the chosen environment",
    "These {} stacks were not checked, since they do not have the chosen environment",
    "To check every environment of every stack, leave out --environment.",
)
OUTSIDE = Omission(
    "{} is under [[stacks]], but was not checked, since it lies outside this folder",
    "These {} paths are under [[stacks]], but were not checked, since they lie outside this folder",
    "Name each as a TEMPLATE.",
)
MISSING = Omission(
    "{} is under [[stacks]], but is not there, so no stack got its variables",
    "These {} paths are under [[stacks]], but are not there, so no stack got their variables",
    "If a folder has moved, correct its `path`.",
)
PARTS = Omission(
    "{} was checked alone, without its entry under [[stacks]]",
    "These {} files were checked alone, without their entries under [[stacks]]",
    "Name the folder, to check it with the variables and environments of its entry.",
)
FILE_ENTRIES = Omission(
    "{} is under [[stacks]], but its folder was checked without that entry",
    "These {} files are under [[stacks]], but their folders were checked without those entries",
    "An entry for a file is for that file alone. To give the folder its variables and environments, "
    "make the folder its `path`.",
)
MISNAMED = Omission(
    "{} was not read, since Terraform ignores a file with that ending",
    "These {} files were not read, since Terraform ignores files with such endings",
    "The endings are .tf, .tf.json, .tfvars and .tfvars.json, in lower case.",
)
STACKS = Omission(
    "{} was not read, since the gate does not support Terraform Stacks",
    "These {} files were not read, since the gate does not support Terraform Stacks",
    "No component was checked with the inputs that it is given there. "
    "List its folder under [[stacks]], with those inputs in a variable file.",
)
ZIPS = Omission(
    "The zip {} holds templates, and was not checked",
    "These {} zips hold templates, and were not checked",
    "Name each that you deploy as a TEMPLATE, and add the others to `exclude`.",
)
SUBMODULES = Omission(
    "The git submodule {} is not checked out, so nothing in it was checked",
    "These {} git submodules are not checked out, so nothing in them was checked",
    f"{SUBMODULE_HINT} If one holds no stack, add it to `exclude`.",
)
COMMITTED_SUBMODULES = Omission(
    "{} is a git submodule, so no stack in it was checked",
    "These {} folders are git submodules, so no stack in them was checked",
    "Run `policy-gate check -r` on a full checkout. If one holds no stack, add it to `exclude`.",
)
SPARSE = Omission(
    "{} was not read, since the sparse checkout leaves it out",
    "These {} files were not read, since the sparse checkout leaves them out",
    "Widen the checkout with `git sparse-checkout`, or name only the folders that it holds.",
)
PERHAPS_SPARSE = Omission(
    "The checkout at {} may be sparse, and git cannot say which files it lacks",
    "These {} checkouts may be sparse, and git cannot say which files they lack",
    "See whether `git ls-files` works there.",
)
LINKS = Omission(
    "The link {} leads to a folder that was not searched",
    "These {} links lead to folders that were not searched",
    "Name a link as a TEMPLATE to check what it leads to, or add it to `exclude`.",
)
FOLDERS = Omission(
    "The templates in {} were not checked, since no checked stack calls them",
    "The templates in these {} folders were not checked, since no checked stack calls them",
    "To check every stack below a folder, add --recursive.",
)
SHARED = Omission(
    "{} was checked only as part of the stacks that link to its files or include them",
    "These {} folders were checked only as part of the stacks that link to their files or include them",
    "If a folder is deployed too, list it under [[stacks]]. Otherwise, add a linked one to `exclude`, "
    "and rename an included terragrunt.hcl to root.hcl.",
)
RULE_TESTS = Omission(
    "The templates in {} were not checked, since they test rules that this run does not use",
    "The templates in these {} folders were not checked, since they test rules that this run does not use",
    "To use the rules, add the folder to `policies`. Otherwise, add it to `exclude`.",
)
UNCREATED = Omission(
    "With the values given, no stack creates these resources, so they were not checked:\n{}",
    "With the values given, no stack creates these resources of {} modules, so they were not checked",
    "They are checked once a stack, or an example, turns them on.",
)
UNUSED = Omission(
    "{} was checked on its own, since no caller creates its resources",
    "These {} folders were checked on their own, since no caller creates their resources",
    "To leave a folder out, add it to `exclude`.",
)


def uncreated_notes(uses: Sequence[ModuleUse], *, recursive: bool) -> list[GateError]:
    """Single resources that are off matter to a module's repository, but not to one stack that calls it."""
    declared, created = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for use in uses:
        created[use.folder] |= use.created
        if use.is_called and TOOL_FOLDERS.isdisjoint(use.folder.split("/")):
            declared[use.folder] |= use.declared
    return UNCREATED.notes(
        f"{folder} ({', '.join(_first(off, _MOST_RESOURCES))})"
        for folder, names in declared.items()
        if (off := sorted(names - created[folder])) and (recursive or not created[folder])
    )


def _first(items: Sequence[str], most: int) -> Iterator[str]:
    yield from items[:most]
    if len(items) > most:
        yield f"and {len(items) - most:,} more"
