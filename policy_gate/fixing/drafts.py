"""The edited files, and which of their lines are new."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from policy_gate.edits.changes import is_data, is_json
from policy_gate.edits.text import Lines, Splice, changed_lines, spliced, split_lines
from policy_gate.errors import InputError
from policy_gate.model.stack import Masker
from policy_gate.source import SourceFile
from policy_gate.terraform.secrets.masking import is_secret_name

_DATA_KEY = re.compile(r"""([\w.-]+)["']?[ \t]*:""")
_NAMED_PAIR = re.compile(r"""(?i)(?<![\w-])(?:name|(?:var_)?key)["']?[ \t]*[:=][ \t]*["']?([\w.-]+)""")
_PAIRED_VALUE = re.compile(r"""(?i)(?:^|[{,])[ \t-]*+["']?(?:var_)?value["']?[ \t]*[:=]""")
_OPENS_TEXT = re.compile(r"(?<!\S)[|>][\d+-]{0,2}[ \t]*+(?:#.*)?\r?$")


@dataclass
class Draft:
    original: bytes
    content: bytes
    origins: list[int | None]  # for each line, its number from 0 in the original, unless it is new
    secret_lines: set[int]  # of the original

    @classmethod
    def of(cls, original: bytes, secret_lines: set[int]) -> "Draft":
        return cls(original, original, [*range(len(split_lines(original.decode())))], secret_lines)

    def edited(self, file: SourceFile, splices: Sequence[Splice]) -> "Draft":
        """`file` has the text of the present content."""
        origins, reached = list[int | None](), 0
        for lines in changed_lines(file, splices):
            origins += [*self.origins[reached : lines.start], *[None] * len(lines.new)]
            reached = lines.end
        mark = self.content.removesuffix(file.text.encode())
        if mark not in (b"", codecs.BOM_UTF8):
            raise InputError(
                "The file cannot be edited without changing how its text is encoded", file=file.path
            )
        content = mark + spliced(file.text, splices).encode()
        return Draft(self.original, content, origins + self.origins[reached:], self.secret_lines)

    def changes(self) -> list[Lines]:
        """From the original."""
        found, reached, new = [], 0, list[str]()
        lines = [*split_lines(self.content.decode()), ""]
        for origin, line in zip(
            [*self.origins, len(split_lines(self.original.decode()))], lines, strict=True
        ):
            if origin is None:
                new.append(line)
                continue
            if new or origin > reached:
                found.append(Lines(reached, origin, new))
            reached, new = origin + 1, []
        return found


def lines_with_secrets(files: Iterable[tuple[SourceFile, Masker]]) -> set[int]:
    """Counted from 0. Each stack that reads a file may know of other secrets in it."""
    found: set[int] = set()
    for file, masker in files:
        for span in masker.secret_spans(file):
            found.update(range(span.line - 1, file.position(span.end)[0]))
        for number, line in enumerate(split_lines(file.text)):
            keys = _DATA_KEY.findall(line) if is_data(file) else []  # it may have secrets that no stack uses
            if masker.mask(line) != line or any(map(is_secret_name, keys)):
                found.add(number)
        found.update(_below_secret_keys(file) if is_data(file) and not is_json(file) else ())
        found.update(_paired_with_secret_names(split_lines(file.text)))
    return found


def _paired_with_secret_names(lines: Sequence[str]) -> Iterator[int]:
    """The `value` that goes with `name: DB_PASSWORD`, in any syntax and on either side of it."""
    for number, line in enumerate(lines):
        if any(map(is_secret_name, _NAMED_PAIR.findall(line))):
            column, is_value = _column(line), False
            for other in _mapping_around(lines, number):
                if _column(lines[other]) <= column and not _is_remark(lines[other]):
                    is_value = _PAIRED_VALUE.search(lines[other]) is not None
                yield from [other] if is_value and lines[other].strip() else []


def _mapping_around(lines: Sequence[str], number: int) -> range:
    """By indentation. A dash further out than the keys begins an item of a list."""
    column = _column(lines[number])

    def is_outside(line: str) -> bool:
        return not _is_remark(line) and len(line) - len(line.lstrip()) < column

    start = next((each for each in range(number, -1, -1) if is_outside(lines[each])), 0)
    end = next((each for each in range(number + 1, len(lines)) if is_outside(lines[each])), len(lines))
    return range(start, end)


def _column(line: str) -> int:
    return len(line) - len(line.lstrip(" \t-{"))


def _is_remark(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith(("#", "//"))


def _below_secret_keys(file: SourceFile) -> Iterator[int]:
    """In YAML, a value can be on the lines after its key. Any block of text may be a secret."""
    outer: int | None = None  # the lines indented more than this belong to the secret
    for number, line in enumerate(split_lines(file.text)):
        content = line.lstrip(" -")
        column = len(line) - len(content)
        if outer is not None and (column > outer or not content.strip()):
            yield from [number] if line.strip() else []
        elif (pair := _NAMED_PAIR.match(content)) and is_secret_name(pair[1]):
            outer = column - 1  # its value stands beside it
        elif _OPENS_TEXT.search(content):
            outer = column if _DATA_KEY.search(content) else len(line) - len(line.lstrip())
        else:
            outer = column if any(map(is_secret_name, _DATA_KEY.findall(content))) else None
