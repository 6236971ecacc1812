"""The tree of module calls, before count and for_each."""

from dataclasses import dataclass, field

from policy_gate.terraform.loading.declarations import Key, ModuleCall, ModuleConfig
from policy_gate.terraform.loading.files import Folder
from policy_gate.terraform.loading.references import Use


@dataclass(eq=False)
class ModuleNode:
    config: ModuleConfig
    uses: dict[Key, list[Use]]
    folder: Folder
    path: str  # the value of `path.module`
    parent: "ModuleNode | None" = None
    call: ModuleCall | None = None  # in the parent
    names: tuple[str, ...] = ()  # of the calls that lead here
    children: dict[str, "ModuleNode"] = field(default_factory=dict)  # without those that were not read
    sources: dict[str, tuple[str | None, str | None]] = field(default_factory=dict)  # source and version

    @property
    def prefix(self) -> str:
        return "".join(f"module.{name}." for name in self.names)
