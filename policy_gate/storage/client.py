"""Reading and writing OBS."""

from dataclasses import dataclass, field

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.disk import Cache
from policy_gate.model.origin import RegionEvidence


@dataclass(frozen=True, slots=True)
class Fetched:
    name: str  # the object's key
    content: bytes = field(repr=False)
    evidence: RegionEvidence


class Storage:
    def __init__(self, settings: Settings, environment: Environment, cache: Cache) -> None:
        self.limits = settings.limits
