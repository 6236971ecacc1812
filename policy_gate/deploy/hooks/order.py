"""What the user asks of a hook."""

import re
from dataclasses import dataclass

from policy_gate.errors import UsageError
from policy_gate.rfs.hooks import Hook
from policy_gate.rfs.names import require_name

_LONGEST_VERSION = 128


@dataclass(frozen=True)
class HookOrder:
    name: str
    version: str
    make_default: bool = False
    target_stacks: str | None = None  # as RFS spells it; None leaves it as it is
    failure_mode: str | None = None

    def require_valid(self) -> None:
        require_name(self.name, "hook")
        numbers = re.findall("[0-9]+", self.version)[:3]
        if len(self.version) > _LONGEST_VERSION or any(int(number) >= 2**64 for number in numbers):
            raise UsageError(
                f"RFS takes a version of up to {_LONGEST_VERSION} characters, with 64-bit numbers"
            )

    def changes_to(self, hook: Hook) -> dict[str, str]:
        """By RFS's names. The configuration goes whole, since RFS might reset a half that is left out."""
        changes = {}
        if hook.default_version != self.version:
            if self.make_default:
                changes["default_version"] = self.version
            elif self.target_stacks or self.failure_mode:
                raise UsageError(
                    f"--target-stacks and --failure-mode would act on version {hook.default_version}, "
                    f"which is the hook's default, and not on {self.version}",
                    f"Add --make-default, or push version {hook.default_version} with those options.",
                )
        targets, mode = self.target_stacks or hook.target_stacks, self.failure_mode or hook.failure_mode
        if (targets, mode) != (hook.target_stacks, hook.failure_mode):
            changes |= {"target_stacks": targets, "failure_mode": mode}
        return changes
