"""What reaches a stack that runs in RFS, and what does not."""

from collections.abc import Mapping

from policy_gate.config.environment import Environment
from policy_gate.model.snapshot import TERRAGRUNT_FILES


def read_by_rfs(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Without what only OpenTofu, Terragrunt or a local `init` heeds, which could mask the real code."""
    return {path: content for path, content in files.items() if not _is_for_another_tool(path)}


def without_terraforms_variables(environment: Environment) -> Environment:
    """Such as TF_VAR_ and TF_WORKSPACE. The keys stay."""
    return Environment(
        {name: text for name, text in environment.variables.items() if not name.startswith("TF_")}
    )


def _is_for_another_tool(path: str) -> bool:
    *folders, name = path.split("/")
    return name.endswith((".tofu", ".tofu.json")) or name in TERRAGRUNT_FILES or ".terraform" in folders
