"""Comments that say something about the code that they stand on or above."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from policy_gate.hcl.native import comments
from policy_gate.source import SourceFile, Span


class Annotation(NamedTuple):
    text: str  # what follows `keyword:`
    line: int
    subject_line: int


def annotations(file: SourceFile, keyword: str) -> Iterator[Annotation]:
    """The comments of the form `# keyword: text`, in a file of native syntax."""
    if keyword not in file.text or file.path.endswith(".json"):
        return
    opening = re.compile(rf"(?:#+|//+|/\*+)\s*{re.escape(keyword)}\s*:")
    found = comments(file)
    subject_lines = _subject_lines(found)
    for comment in found:
        if marker := opening.match(comment.text):
            text = comment.text[marker.end() :]
            text = text.removesuffix("*/") if comment.text.startswith("/*") else text
            yield Annotation(text.strip(), comment.line, subject_lines[comment.start])


def annotated_lines(span: Span) -> list[int]:
    """The subject lines that stand for an attribute or block: its first and its last."""
    return sorted({span.line, span.file.position(max(span.start, span.end - 1))[0]})


def _subject_lines(found: list[Span]) -> dict[int, int]:
    """For each comment's offset: its own line if code precedes it there, else the next line of code."""
    space = re.compile(r"\s*")
    next_code: dict[int, int] = {}
    lines = {}
    for file, start, end in reversed(found):
        following = blank.end() if (blank := space.match(file.text, end)) else end
        next_code[start] = next_code.get(following, following)
        line = file.position(start)[0]
        trails_code = file.text[file.line_span(line).start : start].strip()
        lines[start] = line if trails_code else file.position(next_code[start])[0]
    return lines
