"""Changes to HCL's native syntax as text, laid out as `tofu fmt` would have it."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from policy_gate.edits.changes import Blocks, Change, Code, ConflictError, Container, Content, Entry, merged
from policy_gate.edits.text import Splice, indent_at, line_break_at, line_end, line_start
from policy_gate.hcl.syntax import Block, Body, ObjectOf
from policy_gate.terraform.literals import is_identifier, quote

_INDENT = "  "
_REPEATING = ("count", "for_each", "provider")
_SET_APART = (*_REPEATING, "depends_on", "source", "version", "providers")
_REST_OF_LINE = re.compile(r"[ \t]*+,?[ \t]*+(?P<comment>(?:#|//)[^\n]*+|/\*.*\*/[ \t]*+)?(?:\r?\n|\Z)")
_BRACE = re.compile(r"(?:\s++|/\*(?s:.*?)\*/)*+\{")
_BLANK_LINE = re.compile(r"[ \t]*+\r?\n")
_BLANK_OR_CLOSING = re.compile(r"[ \t]*+(?:\r?\n|\}|\Z)")
_NAME_AND_SPACES = re.compile(r"[^=:\n]*+")


def expression(value: Content) -> str:
    if isinstance(value, Code):
        return value.text
    if isinstance(value, Blocks):
        return expression(value.bodies)
    if isinstance(value, dict):
        return f"{{ {_inline(value)} }}" if value else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(expression, value))}]"
    return quote(value) if isinstance(value, str) else json.dumps(value)


def appended(change: Change) -> Splice:
    text = change.file.text
    rest = _REST_OF_LINE.match(text, change.end)
    if rest is None:
        raise ConflictError([change])
    repeating = {name: value for name, value in change.value.items() if name in _REPEATING}
    others = {name: value for name, value in change.value.items() if name not in repeating}
    body = [*_body(repeating, _INDENT), *([""] if repeating else []), *_body(others, _INDENT)]
    return _lines_at(text, rest.end(), ["", f"resource {' '.join(map(quote, change.names))} {{", *body, "}"])


def within(container: Container, inserts: Sequence[Change], removed: Sequence[Entry]) -> list[Splice]:
    node, text = container.node, container.node.file.text
    new = merged(inserts, as_blocks=not isinstance(node, ObjectOf))
    if isinstance(node, Body):
        return [_lines_at(text, len(text), [*([""] if text.strip() else []), *_body(new, "")])]
    brace = _BRACE.match(text, node.header_end) if isinstance(node, Block) else None
    opening, closing = brace.end() if brace else node.start + 1, node.end - 1
    first_line = _REST_OF_LINE.match(text, opening)
    if first_line is None:
        return list(_on_one_line(container, opening, new, removed))
    splices = list(_without(text, removed))
    kept = [entry for entry in container.entries if entry not in removed]
    indent = indent_at(text, kept[0].start) if kept else indent_at(text, node.start) + _INDENT
    if arguments := {name: value for name, value in new.items() if not isinstance(value, Blocks)}:
        splices.append(_arguments(text, arguments, kept, first_line.end(), indent))
    if blocks := {name: value for name, value in new.items() if name not in arguments}:
        at = line_start(text, closing)
        is_apart = not (kept or arguments) or _BLANK_LINE.match(text, line_start(text, at - 1))
        splices.append(_lines_at(text, at, [*([] if is_apart else [""]), *_body(blocks, indent)]))
    return splices


def _arguments(text: str, new: dict[str, Content], kept: Sequence[Entry], top: int, indent: str) -> Splice:
    """They join the last plain argument where that shifts no equals sign, and otherwise stand apart."""
    at, width = top, 0
    for entry in kept:
        if entry.kind != "argument" and at != top:
            break
        is_plain = entry.kind == "argument" and text.find("\n", entry.start, entry.end) < 0
        if is_plain and entry.name != "depends_on" and (rest := _REST_OF_LINE.match(text, entry.end)):
            name = _NAME_AND_SPACES.match(text, entry.start)
            at, width = rest.end(), len(name[0]) - 1 if name and entry.name not in _SET_APART else 0
    joining = {name: value for name, value in new.items() if len(_key(name)) <= width}
    lines = _body(joining, indent, width)
    if apart := {name: value for name, value in new.items() if name not in joining}:
        lines += [*([] if at == top else [""]), *_body(apart, indent)]
        lines += [] if _BLANK_OR_CLOSING.match(text, at) else [""]
    return _lines_at(text, at, lines)


def _without(text: str, removed: Sequence[Entry]) -> Iterator[Splice]:
    """A comment beside an entry stays. No two blank lines are left together, and none next to a brace."""
    stretches: list[list[int]] = []
    for entry in removed:
        start, rest = line_start(text, entry.start), _REST_OF_LINE.match(text, entry.end)
        if rest is None or text[start : entry.start].strip():
            yield Splice(entry.start, entry.end, "")
        elif rest["comment"]:
            yield Splice(entry.start, rest.start("comment"), "")
        elif stretches and not text[stretches[-1][1] : start].strip():
            stretches[-1][1] = rest.end()
        else:
            stretches.append([start, rest.end()])
    for start, end in stretches:
        above = line_start(text, start - 1)
        if _BLANK_LINE.match(text, above) and _BLANK_OR_CLOSING.match(text, end):
            yield Splice(above, end, "")
        elif text[above:start].rstrip().endswith("{") and _BLANK_LINE.match(text, end):
            yield Splice(start, line_end(text, end), "")
        else:
            yield Splice(start, end, "")


def _on_one_line(
    container: Container, opening: int, new: dict[str, Content], removed: Sequence[Entry]
) -> Iterator[Splice]:
    """Such a block holds one argument at most, so it is opened up. An object stays on its line."""
    node, text, entries = container.node, container.node.file.text, container.entries
    closing, kept = node.end - 1, [entry for entry in entries if entry not in removed]
    if isinstance(node, ObjectOf) and kept:
        yield from without_items(entries, removed)
        yield from [Splice(kept[-1].end, kept[-1].end, f", {_inline(new)}")] if new else []
    elif isinstance(node, ObjectOf) or not new:
        yield Splice(opening, closing, f" {_inline(new)} " if new else "")
    else:
        outer, line_break = indent_at(text, node.start), line_break_at(text, opening)
        lines = ["", *([""] if kept else []), *_body(new, outer + _INDENT), outer]
        inside = text[opening:closing]
        if inside.strip() and not removed:
            yield Splice(opening, closing - len(inside.lstrip()), line_break + outer + _INDENT)
            opening += len(inside.rstrip())
        yield Splice(opening, closing, line_break.join(lines))


def without_items(entries: Sequence[Entry], removed: Sequence[Entry]) -> Iterator[Splice]:
    """Of items with commas between them, of which one at least is kept."""
    last = max(position for position, entry in enumerate(entries) if entry not in removed)
    for entry, following in pairwise(entries[: last + 1]):
        yield from [Splice(entry.start, following.start, "")] if entry in removed else []
    if entries[last] != entries[-1]:
        yield Splice(entries[last].end, entries[-1].end, "")


def _lines_at(text: str, at: int, lines: Sequence[str]) -> Splice:
    line_break = line_break_at(text, max(at - 1, 0))
    unended = line_break if at and text[at - 1] != "\n" else ""
    return Splice(at, at, unended + "".join(line + line_break for line in lines))


def _body(content: dict[str, Content], indent: str, width: int = 0) -> list[str]:
    arguments = {_key(name): value for name, value in content.items() if not isinstance(value, Blocks)}
    width = max([width, *map(len, arguments)])
    lines = [f"{indent}{name:{width}} = {expression(value)}" for name, value in arguments.items()]
    for name, value in content.items():
        for body in value.bodies if isinstance(value, Blocks) else ():
            inner = _body(body, indent + _INDENT)
            lines += [*([""] if lines else []), f"{indent}{name} {{", *inner, f"{indent}}}"]
    return lines


def _inline(items: dict[str, Content]) -> str:
    return ", ".join(f"{_key(name)} = {expression(value)}" for name, value in items.items())


def _key(name: str) -> str:
    return name if is_identifier(name) and name not in ("for", "null", "true", "false") else quote(name)
