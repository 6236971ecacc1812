"""The JSON report."""

import json
import re
from typing import Any

from pydantic_core import PydanticSerializationError

from policy_gate.model.result import Result
from policy_gate.reports.wording import INVISIBLE

_LEFT_BARE = re.compile(rf"(?!\n)(?:{INVISIBLE})")


def render(result: Result) -> str:
    try:
        return printable(result.model_dump_json(indent=2))
    except PydanticSerializationError:  # a file's name or a variable that is not UTF-8
        return to_json(result.model_dump())


def to_json(value: Any) -> str:
    return printable(json.dumps(value, indent=2, ensure_ascii=False, default=str))


def printable(json_text: str) -> str:
    """JSON leaves some control characters bare, and a terminal would obey them."""
    if json_text.isascii() and "\x7f" not in json_text and "##" not in json_text:
        return json_text + "\n"  # the search takes longer than writing the JSON did
    return _LEFT_BARE.sub(_escaped, json_text) + "\n"


def _escaped(found: re.Match[str]) -> str:
    """Strict parsers refuse a lone surrogate even when it is escaped, so the escape becomes text."""
    escape = f"\\u{ord(found[0]):04x}"
    return f"\\{escape}" if "\ud800" <= found[0] <= "\udfff" else escape
