"""Changes to a JSON template or variable file as text, in the layout that the file has."""

import json
from collections.abc import Sequence

from policy_gate.edits.changes import Blocks, Change, Code, Container, Content, Entry, merged
from policy_gate.edits.native import without_items
from policy_gate.edits.text import Splice, indent_at, line_break_at
from policy_gate.model.snapshot import TEMPLATE_SUFFIXES, UNIT_FILES
from policy_gate.source import SourceFile


def expression(value: Content, file: SourceFile) -> str:
    return json.dumps(_plain(value, file), ensure_ascii=False)


def within(container: Container, inserts: Sequence[Change], removed: Sequence[Entry]) -> list[Splice]:
    node, entries = container.node, container.entries
    file, text = node.file, node.file.text
    kept = [entry for entry in entries if entry not in removed]
    new = _plain(merged(inserts, as_blocks=False), file)
    items, before, after = json.dumps(new, ensure_ascii=False)[1:-1], " " if kept else "", ""
    if new and entries and "\n" in text[node.start : entries[0].start]:
        outer, line_break = indent_at(text, node.start), line_break_at(text, node.start)
        step = indent_at(text, entries[0].start).removeprefix(outer)
        lines = json.dumps(new, ensure_ascii=False, indent=step).split("\n")[1:-1]
        before = after = line_break + outer
        items = before.join(lines)
    if not kept:
        return [Splice(node.start + 1, node.end - 1, before + items + after)]
    added = [Splice(kept[-1].end, kept[-1].end, f",{before}{items}")] if new else []
    return [*added, *without_items(entries, removed)]


def _plain(value: Content, file: SourceFile) -> Content:
    if isinstance(value, Code):
        return value.text
    if isinstance(value, Blocks):
        return _plain(value.bodies[0] if len(value.bodies) == 1 else value.bodies, file)
    if isinstance(value, dict):
        return {name: _plain(item, file) for name, item in value.items()}
    if isinstance(value, list):
        return [_plain(item, file) for item in value]
    if isinstance(value, str) and file.path.endswith((*TEMPLATE_SUFFIXES, *UNIT_FILES)):
        return value.replace("${", "$${").replace("%{", "%%{")
    return value
