"""The JSON report."""

import json
import re
from typing import Any

from policy_gate.model.result import Result
from policy_gate.reports.wording import INVISIBLE

_LEFT_BARE = re.compile(rf"(?!\n){INVISIBLE}")


def render(result: Result) -> str:
    return _printable(result.model_dump_json(indent=2))


def to_json(value: Any) -> str:
    return _printable(json.dumps(value, indent=2, ensure_ascii=False))


def _printable(json_text: str) -> str:
    """JSON leaves some control characters bare, and a terminal would obey them."""
    return _LEFT_BARE.sub(lambda found: f"\\u{ord(found[0]):04x}", json_text) + "\n"
