"""Which arguments cannot change without replacing their resource."""

from functools import cache
from pathlib import Path

from policy_gate.terraform.provider.profile import BASE

TABLE_PATH = Path(__file__).with_name("replacing.txt")


def replaces(type: str, names: tuple[str, ...]) -> bool | None:
    """Whether a change at the path, or of all within it, may. None if nothing is known of the type."""
    if (line := _table().get(type)) is None:
        return None
    path = ".".join(names) + "."
    return any(path.startswith(f"{each}.") or each.startswith(path) for each in line.split())


@cache
def _table() -> dict[str, str]:
    lines = (line.partition(" ") for line in TABLE_PATH.read_text("utf-8").splitlines() if line[0] != "#")
    return {f"{BASE}_{name}": paths for name, _, paths in lines}
