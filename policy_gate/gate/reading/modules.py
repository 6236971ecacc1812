"""Where a stack's remote modules come from: the module map, the network, or what `init` installed."""

import glob
import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.disk import Cache
from policy_gate.gate.search.targets import Target
from policy_gate.inputs.load import snapshot_of_folder
from policy_gate.limits import Limits
from policy_gate.model.pin import Lock
from policy_gate.model.snapshot import Snapshot
from policy_gate.storage.address import is_remote
from policy_gate.storage.local import FolderTree, native, relative, reporting_root, repository_of
from policy_gate.terraform.loading.sources import DataFolder, ModuleSources

if TYPE_CHECKING:
    from policy_gate.modules.fetcher import Fetcher

LOCK_NAME = "policy-gate.lock"
DATA_VARIABLE = "TF_DATA_DIR"


class ModuleFinder:
    def __init__(self, settings: Settings, environment: Environment, cache: Cache) -> None:
        self._settings, self._environment, self._cache = settings, environment, cache
        self._lock_path = lock_path(settings)

    def sources_for(self, target: Target, snapshot: Snapshot) -> ModuleSources:
        """Ask once for each evaluation, since `remote` keeps count of what that one fetches."""
        settings, remote = self._settings, None
        mapped = {
            source: target.modules.get(source) or snapshot_of_folder(folder, settings.limits)
            for source, folder in settings.modules.sources.items()
        }
        if settings.fetches_modules:
            remote = self._fetcher.for_stack(target.lock or self._lock)
        installed = target.data_folder or self._data_folder(target, snapshot)
        return ModuleSources(mapped, settings.modules.allow_missing, remote, installed, target.uninstalled)

    def forget(self) -> None:
        """The next check asks the sources again."""
        vars(self).pop("_fetcher", None)

    def keep_lock_unwritten(self) -> None:
        """Its pins still hold, unless they are to be updated. New ones are not stored."""
        if self._settings.fetches_modules:
            from policy_gate.modules.lock import FixedLock, read_lock

            path, updates = self._lock_path, self._settings.update_modules
            self._lock = FixedLock(str(path), lambda: read_lock(path), "stale" if updates else "accepted")

    @cached_property
    def _fetcher(self) -> "Fetcher":
        from policy_gate.modules.fetcher import Fetcher

        return Fetcher(self._settings, self._environment, self._cache)

    @cached_property
    def _lock(self) -> Lock:
        from policy_gate.modules.lock import LockFile

        return LockFile(self._lock_path, updates=self._settings.update_modules)

    def _data_folder(self, target: Target, snapshot: Snapshot) -> DataFolder | None:
        named = self._environment.get(DATA_VARIABLE)
        if (
            not named
            or snapshot.kind == "zip"
            or not isinstance(target.template, str)
            or is_remote(target.template)
        ):
            return None
        template = Path(native(target.template))
        return data_folder(template.parent if snapshot.file else template, named, self._settings.limits)


def lock_path(settings: Settings) -> Path:
    """Beside the config, or without one where it would be looked for last."""
    if settings.file:
        return settings.file.with_name(LOCK_NAME)
    return Path(os.path.relpath((repository_of(Path.cwd()) or Path.cwd()) / LOCK_NAME))


def data_folder(root_module: Path, named: str, limits: Limits) -> DataFolder:
    """`named` is the value of TF_DATA_DIR, which Terraform takes from the root module's folder."""
    folder = (root_module / named / "modules").resolve()
    top = reporting_root(root_module.resolve())
    shown = relative(folder, top) if top and folder.is_relative_to(top) else f"${DATA_VARIABLE}/modules"
    snapshot = Snapshot(shown, "directory", FolderTree(folder, limits, shown), shown_under=shown)
    return DataFolder(snapshot, [Path(named, "modules").as_posix(), folder.as_posix()])


def data_folder_patterns(environment: Environment) -> list[str]:
    """For `exclude`: what `init` installed there is no more a stack than what it puts in `.terraform`."""
    named = Path(os.path.normpath(environment.get(DATA_VARIABLE) or "."))
    if named.is_absolute():
        top = reporting_root(named.resolve())
        return (
            [f"/{glob.escape(relative(named.resolve(), top))}/modules"]
            if top and top != named.resolve()
            else []
        )
    steps = [glob.escape(step) for step in named.parts if step != ".."]
    return ["/".join(["**", *steps, "modules"])] if steps else []
