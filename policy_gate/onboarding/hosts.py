"""The hosts of a repository's remote modules, learnt by evaluating its stacks with nothing fetched."""

from dataclasses import replace

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.disk import Cache
from policy_gate.errors import GateError
from policy_gate.gate.reading.modules import ModuleFinder
from policy_gate.gate.search.targets import Target
from policy_gate.model.pin import FetchedModule
from policy_gate.model.snapshot import Snapshot
from policy_gate.modules.addresses import parse_source
from policy_gate.terraform.loading.files import Folder
from policy_gate.terraform.loading.sources import ModuleSources, NotFetchedError


class HostRecorder(ModuleFinder):
    """Takes the fetcher's place, and so sees computed sources and Terragrunt's too."""

    def __init__(self, settings: Settings, environment: Environment) -> None:
        super().__init__(settings, environment, Cache(None))
        self.hosts: set[str] = set()
        self.notes: list[GateError] = []
        self.fetched: list[FetchedModule] = []

    def sources_for(self, target: Target, snapshot: Snapshot) -> ModuleSources:
        return replace(super().sources_for(target, snapshot), remote=self)

    def folder(self, source: str, version: str | None) -> Folder:
        address, _ = parse_source(source, version, self._settings.modules.registry)
        self.hosts.add(address.url.host)
        raise NotFetchedError("Nothing is fetched yet")
