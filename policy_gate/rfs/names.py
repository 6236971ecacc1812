"""What RFS takes as the name of a stack, a hook or a module."""

import re

from policy_gate.errors import UsageError

_LETTER = r"A-Za-z\u4e00-\u9fff"
NAME = rf"[{_LETTER}][{_LETTER}0-9_-]{{0,127}}"


def require_name(name: str, kind: str) -> None:
    if not re.fullmatch(NAME, name):
        rule = 'A name is a letter or Chinese character, then up to 127 of those, digits, "_" or "-".'
        raise UsageError(f'RFS does not take "{name}" as the name of a {kind}', rule)
