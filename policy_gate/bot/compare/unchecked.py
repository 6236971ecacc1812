"""What a change touches that no stack's check covers. The comment shows these in the open."""

from collections.abc import Iterator, Sequence

from policy_gate.bot.compare.stacks import Pair, StackFinder
from policy_gate.bot.git.change import Change
from policy_gate.bot.git.commits import folder_of, is_under
from policy_gate.bot.report import Unchecked
from policy_gate.gate.search.discovery import holds_templates
from policy_gate.gate.search.overlooked import is_misnamed
from policy_gate.gate.search.roots import AUTOMATIC_VARIABLES
from policy_gate.model.snapshot import is_stacks_name
from policy_gate.model.variables import VARIABLE_SUFFIXES
from policy_gate.reports.language import later
from policy_gate.terraform.loading.files import tofu_twin

_DROPPED = later("it was checked this time, but once merged it will not be found as a stack")
_LINKED = later("it is a link to templates that are left out of the search")


def unchecked_files(change: Change, finder: StackFinder, pairs: Sequence[Pair]) -> list[Unchecked]:
    read = {path for pair in pairs if pair.after for path in pair.after.tree.files_read()}
    changed = filter(finder.is_in_scope, (change.paths & change.after.entries.keys()) - read)
    reasons = {path: _reason(path, change, finder) for path in changed}
    reasons |= dict.fromkeys(_unfollowed_links(change, finder), _LINKED)
    reasons |= dict.fromkeys(finder.dropped, _DROPPED)
    return [Unchecked(file=path, reason=reason) for path, reason in sorted(reasons.items()) if reason]


def _unfollowed_links(change: Change, finder: StackFinder) -> Iterator[str]:
    for path, real in finder.linked(change.after):
        is_unread = path not in finder.checked and finder.is_left_out(real)
        if is_unread and holds_templates(change.after.folders[real]):
            yield from (link for link in change.paths & change.after.entries.keys() if is_under(path, link))


def _reason(path: str, change: Change, finder: StackFinder) -> str | None:
    entries, folder, name = change.after.entries, folder_of(path), path.rpartition("/")[2]
    if entries[path].kind == "submodule":
        return later("it is a submodule, and stacks within it are not checked")
    if holds_templates([name]):
        if finder.is_left_out(folder):
            return later("its folder is left out of the search, so it counts only where a stack calls it")
        if tofu_twin(path) in entries.keys() & change.before.entries.keys():
            return later("its .tofu twin is read in its place, though Terraform would read this file")
    elif name.endswith(VARIABLE_SUFFIXES):
        is_automatic = AUTOMATIC_VARIABLES.fullmatch(name) and folder in finder.checked
        if not (is_automatic or path in finder.variable_files):
            return later("no stack takes it as a variable file: name it under [[stacks]], or with --var-file")
    elif is_stacks_name(name):
        return later("the gate does not support Terraform Stacks")
    elif is_misnamed(name) and path not in finder.variable_files:
        return later("Terraform ignores a file with this ending")
    return None
