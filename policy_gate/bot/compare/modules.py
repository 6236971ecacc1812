"""Keeps a module whose version or ref changed from being judged by the other end's code.

What `init` installed and what a mapping names is one copy, and nothing in it says which version it is of.
"""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NoReturn, TypeAlias

from policy_gate.bot.compare.stacks import Pair, Side
from policy_gate.bot.git.change import Change
from policy_gate.bot.git.commits import is_under
from policy_gate.config.settings import Settings
from policy_gate.errors import GateError, InputError
from policy_gate.gate.reading.templates import TemplateReader
from policy_gate.model.snapshot import Snapshot, is_template_name
from policy_gate.terraform.loading.sources import ModuleSources, is_local

_Call: TypeAlias = tuple[str, str | None]  # a remote call's source and version
_Calls: TypeAlias = dict[str, _Call]  # by their keys
_EXACT_VERSION = re.compile(r"\s*=?\s*v?\d[\w.+-]*\s*")


@dataclass(frozen=True)
class _Stale:
    """A `FileTree` in place of a mapped folder that holds the code of an earlier version."""

    folder: str

    def _refuse(self, path: str) -> NoReturn:
        raise InputError(
            f"The change asks for another version, but does not change the folder {self.folder}",
            "Update that folder in the same change, with an edit to a template. "
            "Or first merge an entry under [modules.sources] "
            "that maps the whole source, with its new ref, to that version's code.",
        )

    kind = names = read = resolve = _refuse


def with_own_modules(
    affected: Sequence[Pair],
    proposed: Sequence[Pair],
    pairs: Sequence[Pair],
    change: Change,
    reader: TemplateReader,
    settings: Settings,
) -> tuple[list[Pair], list[Pair]]:
    """The affected and the proposed pairs, with each end denied the code that is the other's."""

    @cache
    def everywhere() -> list[_Call]:
        return [call for pair in pairs if pair.before for call in _calls(pair.before, reader).values()]

    def own(pair: Pair) -> Pair:
        return _with_own(pair, everywhere, change, reader, settings)

    # The base never checked a proposed stack, so it is also held to the versions of those that it did.
    return list(map(own, affected)), [
        Pair(pair.before, own(Pair(None, pair.after)).after) for pair in map(own, proposed)
    ]


def _with_own(
    pair: Pair,
    everywhere: Callable[[], list[_Call]],
    change: Change,
    reader: TemplateReader,
    settings: Settings,
) -> Pair:
    before, after = pair.before, pair.after
    if after is None or after.path is None or (before is None and not settings.modules.sources):
        return pair
    module_list = posixpath.normpath(f"{after.path}/.terraform/modules/modules.json")
    stack = after.path
    if not (settings.modules.sources or after.target.data_folder or _has_file(after, module_list)):
        return pair
    new = _calls(after, reader)
    old = _calls(before, reader) if new and before else {}
    changed = [key for key in new.keys() & old.keys() if new[key] != old[key]]

    is_committed = change.is_committed(module_list) and not after.target.data_folder
    is_for_head = module_list in change.paths if is_committed else change.is_checked_out
    if before and not (is_for_head and is_committed):
        keys = [key for key in changed if _release(new[key])[1] != _release(old[key])[1]]
        if is_for_head:
            before = _uninstalled(before, keys, old)
        else:
            after = _uninstalled(after, keys, new)

    folders = settings.modules.sources
    stale = {
        name
        for key, call in new.items()
        if (name := _loose_mapping(call[0], settings))
        and (
            _is_upgraded(key, call, old, everywhere, name, settings)
            or _was_out_of_sight(key, call, old, changed)
        )
        and not _is_updated(change.committed(folders[name]), stack, change)
    }
    refused = {
        name: Snapshot(name, "directory", _Stale(change.inside(folders[name]) or str(folders[name])))
        for name in stale
    }
    target = replace(after.target, modules={**after.target.modules, **refused})
    return Pair(before, replace(after, target=target))


def _uninstalled(side: Side, keys: list[str], calls: _Calls) -> Side:
    """An exact version needs no help, nor does a ref: the loader compares those with what was installed."""
    loose = frozenset(key for key in keys if not _EXACT_VERSION.fullmatch(calls[key][1] or ""))
    return replace(side, target=replace(side.target, uninstalled=loose))


def _has_file(side: Side, path: str) -> bool:
    try:
        return side.tree.kind(path) == "file"
    except GateError:
        return False


def _calls(side: Side, reader: TemplateReader) -> _Calls:
    try:
        uses = reader.evaluate(side.target).stack.modules
    except Exception:  # checking it will report this
        return {}
    found = (item for use in uses for item in use.calls.items())
    return {key: (source, version) for key, (source, version) in found if source and not is_local(source)}


def _loose_mapping(source: str, settings: Settings) -> str | None:
    """The entry that serves the source, unless it names the very ref that is asked for."""
    entries = {name: Snapshot(name, "directory", _Stale(name)) for name in settings.modules.sources}
    folder = ModuleSources(entries).folder(source)
    return folder.snapshot.name if folder and "?" not in folder.snapshot.name else None


def _is_upgraded(
    key: str, call: _Call, old: _Calls, everywhere: Callable[[], list[_Call]], name: str, settings: Settings
) -> bool:
    """A call that is new or renamed is compared with all that the entry served: here, or else anywhere."""

    def is_served(each: _Call) -> bool:
        return _loose_mapping(each[0].partition("?")[0], settings) == name

    served = {each: old[each] for each in old if is_served(old[each])}
    earlier = [served[key]] if key in served else [*served.values()] or [*filter(is_served, everywhere())]
    return bool(earlier) and _release(call) not in map(_release, earlier)


def _was_out_of_sight(key: str, call: tuple[str, str | None], old: _Calls, changed: list[str]) -> bool:
    """Whether it lies in a changed module whose earlier code we lack, so that it may have changed too."""
    holders = [each for each in changed if key.startswith(f"{each}.")]
    is_unread = any(not any(inner.startswith(f"{each}.") for inner in old) for each in holders)
    return is_unread and any(_release(call))


def _release(call: tuple[str, str | None]) -> tuple[list[str], str]:
    source, version = call
    query = [item for item in source.partition("?")[2].split("&") if item and not item.startswith("depth=")]
    return sorted(query), "".join((version or "").split())


def _is_updated(folder: str | None, stack: str, change: Change) -> bool:
    """The stack's own edit does not count, though it may lie in the folder, as a module's example does."""
    if folder is None:
        return False
    places = change.after.reach(folder)
    own = stack if is_under(stack, folder) and stack != folder else None
    paths = (path for path in change.paths if not (own and is_under(path, own)))
    code = (path for path in paths if path in places or is_template_name(posixpath.basename(path)))
    return any(is_under(path, place) for path in code for place in places)
