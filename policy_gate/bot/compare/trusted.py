"""The gate as the base branch configures it. The change has no say in anything here."""

import os
import posixpath
from contextlib import suppress
from pathlib import Path
from typing import Any

from policy_gate.bot.git.change import Change
from policy_gate.bot.git.commits import Commit, folder_of, is_under
from policy_gate.bot.report import GateChange
from policy_gate.config.environment import Environment
from policy_gate.config.load import CONFIG_NAME, PREFIX, merge_settings, parse_config
from policy_gate.config.settings import PolicySource, Settings, is_framework_file
from policy_gate.disk import read_named_file
from policy_gate.errors import GateError, InputError, UsageError
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.reading.modules import DATA_VARIABLE, data_folder, lock_path
from policy_gate.model.pin import Lock
from policy_gate.model.policy import BUILTIN, PolicySet
from policy_gate.policysets.files import belongs
from policy_gate.policysets.load import policy_set_of_tree, split_pin
from policy_gate.rego.opa.binary import find_opa
from policy_gate.storage.address import is_remote
from policy_gate.storage.local import native
from policy_gate.terraform.loading.sources import DataFolder
from policy_gate.verdict.baseline import Baseline

PINS_ROLE = "module pins"

_FILE_ROLES = {
    "verify_key": "verify key",
    "provider_schema": "provider schema",
    "opa_ca_file": "OPA certificate",
    "opa_client_cert": "OPA certificate",
    "opa_client_key": "OPA key",
}
_WORKFLOWS = (
    ".github/workflows/",
    ".gitea/workflows/",
    ".forgejo/workflows/",
    ".gitlab-ci.yml",
    ".workflow/",  # Gitee Go
    ".cloudbuild/",  # CodeArts Build
)


class TrustedSetup:
    """Files that settings name by path are copied from the base branch into `scratch`."""

    def __init__(
        self,
        change: Change,
        environment: Environment,
        config: Path | None,
        overrides: dict[str, Any],
        scratch: Path,
    ) -> None:
        self._change, self._environment, self._scratch = change, environment, scratch
        self._overrides = overrides
        self._roles: dict[str, str] = {}  # of the paths in the repository that configure the gate
        named = config or environment.get(f"{PREFIX}CONFIG")
        self._configs = [Path(named)] if named else self._nearest_configs()
        path = Path(named) if named else next(filter(self._is_in_force, self._configs), None)
        values = parse_config(self._read(path, "config"), str(path), path.parent) if path else {}
        settings = merge_settings(values, environment, overrides).read_from(path)
        for commit in (change.base_branch, change.before, change.after):
            commit.limits = settings.limits
        self.baseline = Baseline()
        if settings.baseline:
            self.baseline = Baseline.parse(self._read(settings.baseline, "baseline"), str(settings.baseline))
        own = map(Path, filter(is_framework_file, settings.frameworks))
        self.frameworks = {path: self._read(path, "framework") for path in own}
        self.policy_paths: dict[str, str] = {}  # by source
        self.settings = self._secured(settings)
        self._lock_path = lock_path(settings)
        self._committed_lock = change.committed(self._lock_path) if settings.fetches_modules else None
        if self._committed_lock:
            self._roles[self._committed_lock] = PINS_ROLE

    def follow(self, merged: Change) -> None:
        """It is the merge's config that will be in force, and not the head's."""
        self._change = merged

    def lock_at(self, commit: Commit, *, is_before: bool) -> Lock | None:
        """Each end has its own pins. Those that the base branch lacks are taken only if the source agrees."""
        if not self.settings.fetches_modules:
            return None
        from policy_gate.modules.lock import FixedLock, read_lock

        path = self._committed_lock

        def read(at: Commit) -> bytes | None:
            if path is None:
                return read_lock(_lexical(self._lock_path))
            return at.read(path) if at.kind(path) else None

        name = path or str(self._lock_path)
        if is_before:
            return FixedLock(name, lambda: read(commit), "past")
        accepted = FixedLock(name, lambda: read(self._change.base_branch))
        return FixedLock(name, lambda: read(commit), accepted=accepted)

    def data_folder_of(self, root_module: str) -> DataFolder | None:
        """What the job's `init` installed, if TF_DATA_DIR says that it is not in `.terraform`."""
        named, folder = self._environment.get(DATA_VARIABLE), self._change.top / native(root_module)
        if not named or os.path.normpath(named) == ".terraform":
            return None
        if path := self._change.committed(folder / named / "modules"):
            hint = "Have it name a folder that only the job fills."
            raise InputError(f"{DATA_VARIABLE} leads to a committed folder", hint, path)
        return data_folder(folder, named, self.settings.limits)

    def proposed_settings(self) -> Settings | None:
        """By the change's own config, unless the job has one. They can only add to what is checked."""
        change, values = self._change, {}
        for named in self._configs:
            path = change.committed(named)
            if path is None and os.path.lexists(named):
                return None
            if path and change.after.kind(path):
                values = parse_config(change.after.read(path), path, named.parent)
                break
        return merge_settings(values, self._environment, self._overrides)

    def is_passed_over(self, config: str) -> bool:
        """The nearest file is passed over only on purpose."""
        nearest = next(filter(self._is_in_force, self._nearest_configs()), None)
        return config not in self._roles and not (nearest and config == self._change.inside(nearest))

    def changes(self) -> list[GateChange]:
        """The files of the change that would alter the gate once merged."""
        change, found = self._change, []
        watched = [
            (place, role) for path, role in self._roles.items() for place in change.base_branch.reach(path)
        ]
        for path in sorted(change.paths):
            roles = (role for place, role in watched if _is_part(path, place))
            if role := next(roles, None) or self._role_by_name(path):
                before, after = path in change.before.entries, path in change.after.entries
                action = "changed" if before and after else "added" if after else "removed"
                found.append(GateChange(file=path, role=role, action=action))
        return found

    def _role_by_name(self, path: str) -> str | None:
        if posixpath.basename(path) == CONFIG_NAME:
            return "config"
        if ".terraform" in path.split("/"):
            return "installed module"
        for commit in (self._change.before, self._change.after) if path.startswith(_WORKFLOWS) else ():
            with suppress(GateError):
                if b"policy-gate" in commit.read(path):
                    return "workflow"
        return None

    def _nearest_configs(self) -> list[Path]:
        folders = [self._change.inside(".") or "."]
        while folders[-1] != ".":
            folders.append(folder_of(folders[-1]))
        return [Path(os.path.relpath(self._change.top / native(each) / CONFIG_NAME)) for each in folders]

    def _is_in_force(self, named: Path) -> bool:
        path = self._change.committed(named)
        return self._change.base_branch.kind(path) is not None if path else os.path.lexists(named)

    def _on_base_branch(self, named: str | Path, role: str) -> str | None:
        """Its path there, or None if it is the job's own."""
        path = self._change.committed(named)
        if path is None:
            return None
        self._roles[path] = role
        if self._change.base_branch.kind(path) is None:
            hint = "A change cannot supply its own gate. Merge this first, and name it afterwards."
            raise InputError(f"Cannot find the {role} on {self._change.base_name}", hint, path)
        return path

    def _read(self, named: Path, role: str) -> bytes:
        path = self._on_base_branch(named, role)
        return self._change.base_branch.read(path) if path else read_named_file(_lexical(named), role)

    def _copy(self, named: Path | None, role: str) -> Path | None:
        if named is None or (path := self._on_base_branch(named, role)) is None:
            return named and _lexical(named)
        copy = self._scratch / native(path)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(self._change.base_branch.read(path))
        return copy

    def _secured(self, settings: Settings) -> Settings:
        change = self._change
        program = settings.opa and change.committed(settings.opa)
        if program and change.after.entry(program) != change.base_branch.entry(program):
            hint = f"Point {PREFIX}OPA at a program outside the repository."
            raise UsageError("OPA differs from the base branch's, and will not be run", hint, program)
        cache = settings.cache_dir or self._environment.cache_dir
        update: dict[str, Any] = {
            **{name: self._copy(getattr(settings, name), role) for name, role in _FILE_ROLES.items()},
            "policies": tuple(map(self._secured_source, dict.fromkeys(settings.policies))),
            "cache": settings.cache and not (cache and change.committed(cache)),  # it holds compiled rules
            "baseline": None,
        }
        return settings.model_copy(update=update)

    def _secured_source(self, source: PolicySource) -> PolicySource:
        place = split_pin(source.source)[0]
        if place != BUILTIN and not is_remote(place) and (path := self._on_base_branch(place, "policy")):
            self.policy_paths[source.source] = path
        return source.model_copy(update={"verify_key": self._copy(source.verify_key, "verify key")})


class BaseBranchPipeline(Pipeline):
    """Reads the policies and frameworks that lie in the repository from the base branch."""

    def __init__(self, change: Change, setup: TrustedSetup, **options: Any) -> None:
        super().__init__(setup.settings, **options)
        self._tree, self._paths = change.base_branch, setup.policy_paths
        self._framework_files = setup.frameworks

    def read_framework(self, path: Path) -> bytes:
        return self._framework_files[path]

    def fetch_policy(self, source: PolicySource, region: str | None) -> PolicySet:
        if source.source not in self._paths:
            return super().fetch_policy(source, region)
        return policy_set_of_tree(
            self._tree,
            self._paths[source.source],
            source,
            settings=self.settings,
            opa=lambda: find_opa(self.settings, self.environment),
        )


def _is_part(path: str, place: str) -> bool:
    """The file itself, a link on the way to it, or a file of the policy set in that folder."""
    return is_under(place, path) or (is_under(path, place) and belongs(posixpath.relpath(path, place)))


def _lexical(path: Path) -> Path:
    """Without `..`, which the system would resolve through the change's links."""
    return Path(os.path.normpath(path))
