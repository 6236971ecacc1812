"""What the process environment says, apart from settings."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Environment:
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def of_process(cls) -> "Environment":
        return cls(dict(os.environ))

    def get(self, *names: str) -> str | None:
        """The first of these variables that is set and not empty."""
        return next((value for name in names if (value := self.variables.get(name))), None)

    def with_prefix(self, prefix: str) -> dict[str, str]:
        return {
            name[len(prefix) :]: value for name, value in self.variables.items() if name.startswith(prefix)
        }

    @property
    def cache_dir(self) -> Path | None:
        if folder := self.get("XDG_CACHE_HOME", "LOCALAPPDATA"):
            return Path(folder, "policy-gate")
        home = self.get("HOME")
        return Path(home, ".cache", "policy-gate") if home else None

    @property
    def state_dir(self) -> Path | None:
        if folder := self.get("XDG_STATE_HOME"):
            return Path(folder, "policy-gate")
        home = self.get("HOME")
        return Path(home, ".local", "state", "policy-gate") if home else None
