"""Which nested blocks only a template can give, since the provider never fills them in."""

from functools import cache
from pathlib import Path

TABLE_PATH = Path(__file__).with_name("unfilled.txt")


def unfilled_blocks(type: str) -> list[str]:
    """The dotted names of those that are known, for a resource type."""
    return _table().get(type, "").split()


@cache
def _table() -> dict[str, str]:
    lines = (line.partition(" ") for line in TABLE_PATH.read_text("utf-8").splitlines() if line[0] != "#")
    return {name: paths for name, _, paths in lines}
