"""Where a stack's remote modules come from: the module map, the network, or what `init` installed."""

import glob
import os
from pathlib import Path

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.disk import Cache
from policy_gate.gate.targets import Target
from policy_gate.inputs.load import snapshot_of_folder
from policy_gate.limits import Limits
from policy_gate.model.snapshot import Snapshot
from policy_gate.storage.address import is_remote
from policy_gate.storage.local import FolderTree, native, relative, reporting_root
from policy_gate.terraform.loading.sources import DataFolder, ModuleSources

DATA_VARIABLE = "TF_DATA_DIR"


class ModuleFinder:
    def __init__(self, settings: Settings, environment: Environment, cache: Cache) -> None:
        self._settings, self._environment, self._cache = settings, environment, cache

    def sources_for(self, target: Target, snapshot: Snapshot) -> ModuleSources:
        """Ask once for each evaluation, since `remote` keeps count of what that one fetches."""
        settings, remote = self._settings, None
        mapped = {
            source: target.modules.get(source) or snapshot_of_folder(folder, settings.limits)
            for source, folder in settings.modules.sources.items()
        }
        installed = target.data_folder or self._data_folder(target, snapshot)
        return ModuleSources(mapped, settings.modules.allow_missing, remote, installed, target.uninstalled)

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
