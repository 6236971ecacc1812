"""The changes to one file as text."""

import re
import sys
from collections.abc import Collection, Iterator
from itertools import pairwise

from policy_gate.edits import json, native
from policy_gate.edits.alignment import realigned
from policy_gate.edits.changes import Change, ConflictError, is_data, is_json
from policy_gate.edits.text import Splice, line_end, line_start
from policy_gate.source import SourceFile

_COMMENT = re.compile("#|//")


def splices_for(file: SourceFile, changes: Collection[Change], reach: int = sys.maxsize) -> list[Splice]:
    """In order. Raises `ConflictError` if two changes meet. `reach` is as for `realigned`."""
    made = sorted(_spelt(file, changes), key=lambda each: each[0][:2])
    for (one, causes), (other, more) in pairwise(made):
        if other.start < one.end:
            raise ConflictError([*causes, *more])
    splices = [splice for splice, _ in made]
    if is_data(file) or not any(_may_shift_columns(file.text, splice) for splice in splices):
        return splices
    return realigned(file.text, splices, reach)


def _spelt(file: SourceFile, changes: Collection[Change]) -> Iterator[tuple[Splice, list[Change]]]:
    by_container: dict[int, list[Change]] = {}
    for change in changes:
        if change.container:
            by_container.setdefault(change.container.node.start, []).append(change)
        elif change.kind == "append":
            yield native.appended(change), [change]
        else:
            text = json.expression(change.value, file) if is_json(file) else native.expression(change.value)
            yield Splice(change.start, change.end, text), [change]
    for inside in by_container.values():
        container = inside[0].container
        assert container
        inserts = [change for change in inside if change.kind == "insert"]
        starts = {change.start for change in inside if change.kind == "remove"}
        removed = [entry for entry in container.entries if entry.start in starts]
        within = json.within if is_json(file) else native.within
        yield from ((splice, inside) for splice in within(container, inserts, removed))


def _may_shift_columns(text: str, splice: Splice) -> bool:
    """Most edits cannot, and a check is spared the look at their neighbours."""
    around = line_start(text, max(splice.start - 1, 0)), line_end(text, splice.end)
    if splice.text.endswith(("\n\n", "\n\r\n")) and "=" in text[splice.end : around[1]]:
        return True  # it parts lines that shared a column
    return not splice.text or "\n" in text[splice.start : splice.end] or bool(_COMMENT.search(text, *around))
