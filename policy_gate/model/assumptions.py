"""Values that only the cloud knows, which the user gives with `--value` or under `[values]`."""

import re
from typing import NamedTuple, Self

from policy_gate.errors import UsageError

WORKING_FOLDER = "path.cwd"

_NAME = r"[^\W\d][\w-]*"
_KEY = r'\[(?:\d+|"(?:[^"\\]|\\.)*")\]'
_ADDRESS = re.compile(
    rf"((?:module\.{_NAME}(?:{_KEY})?\.)*data\.{_NAME}\.{_NAME}(?:{_KEY})?)((?:\.{_NAME})+)"
)
_STEP = re.compile(rf"({_NAME})({_KEY})?")


class ValueAddress(NamedTuple):
    """`data.huaweicloud_vpc.main` and `("cidr",)`."""

    holder: str
    attribute: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        if text == WORKING_FOLDER:
            return cls("path", ("cwd",))
        if not (parts := _ADDRESS.fullmatch(text)):
            raise UsageError(
                f'A value cannot be given for "{text}"',
                "Name path.cwd, or an attribute of a data source such as data.huaweicloud_vpc.main.cidr. "
                "Give a list whole, without an index. For a variable, use --var.",
            )
        return cls(parts[1], tuple(parts[2][1:].split(".")))

    def names(self, instance: str) -> bool:
        """Whether it is about that instance. Without a key, it is about every instance of a block."""
        own, other = _STEP.findall(self.holder), _STEP.findall(instance.replace("[*]", ""))
        return len(own) == len(other) and all(
            name == other_name and key in ("", other_key)
            for (name, key), (other_name, other_key) in zip(own, other, strict=True)
        )


def is_whole_address(text: str) -> bool:
    """False for a beginning that needs more, such as `data.a.b` or a remote state's `outputs`."""
    return text == WORKING_FOLDER or (bool(_ADDRESS.fullmatch(text)) and not text.endswith(".outputs"))
