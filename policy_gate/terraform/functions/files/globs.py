"""The patterns of fileset(): `*`, `**`, `?`, `[a-z]` and `{a,b}`."""

import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from policy_gate.diagnostics import TemplateError
from policy_gate.limits import active_limits, check_deadline
from policy_gate.model.snapshot import EntryKind, Snapshot
from policy_gate.terraform.functions.text.patterns import compile_pattern
from policy_gate.values.function import NoExactAnswerError

_TOKEN = re.compile(r"\\.|\[[!^]?+(?:\\.|[^\]\\])++\]|.", re.DOTALL)
_CLASS_ITEM = re.compile(r"\\?(.)(?:-\\?(.))?", re.DOTALL)
_WILDCARDS = {"*": ".*", "?": "."}
_NOT_UTF8 = re.compile("[\ud800-\udfff]")


def find_files(
    snapshot: Snapshot, pattern: str, kind_of: Callable[[str], EntryKind | None] | None = None
) -> set[str]:
    """The paths in the tree of the files that a pattern, relative to the root module, matches."""
    limits = active_limits()
    found = set()
    steps = 0
    for plain in _alternatives(pattern):
        segments = [segment for segment in plain.split("/") if segment]
        pending, seen = [(snapshot.root, 0)], set()
        while pending:
            path, done = state = pending.pop()
            if state in seen:
                continue
            seen.add(state)
            steps += 1
            limits.check("files", steps // 2, "The number of paths that fileset() looks at")
            check_deadline()
            kind = (kind_of or snapshot.tree.kind)(path)
            if kind == "file" and done == len(segments):
                found.add(path)
            elif kind == "folder" and done < len(segments):
                pending += _next_states(snapshot, path, segments, done)
    if any(map(_NOT_UTF8.search, found)):
        raise NoExactAnswerError
    return found


def _next_states(
    snapshot: Snapshot, folder: str, segments: list[str], done: int
) -> Iterator[tuple[str, int]]:
    """Paths to look at next, each with how many of the segments it has used up."""
    segment = segments[done]
    if segment == "**":
        yield folder, done + 1
        names = snapshot.tree.names(folder)
        yield from ((_child(folder, name), done) for name in names)
        if done + 1 < len(segments):
            return
    elif re.search(r"[*?\[\]{}]", segment):
        names = list(filter(_matcher(segment), snapshot.tree.names(folder)))
    else:
        names = [segment]
    yield from ((_child(folder, name), done + 1) for name in names)


def _child(folder: str, name: str) -> str:
    return posixpath.normpath(f"{folder}/{name}")


def _alternatives(pattern: str) -> Iterator[str]:
    """The patterns without braces that this one stands for."""
    pending = [pattern]
    expanded = 0
    while pending:
        check_deadline()
        text = pending.pop()
        cuts = _first_group(text)
        if not cuts:
            yield text
            continue
        expanded += (len(cuts) - 1) * (1 + len(text) // 256)
        active_limits().check("files", expanded, "The number of alternatives in a fileset() pattern")
        head, tail = text[: cuts[0]], text[cuts[-1] + 1 :]
        pending += (head + text[start + 1 : end] + tail for start, end in pairwise(cuts))


def _first_group(pattern: str) -> list[int]:
    """The offsets of the first `{`, of its own commas, and of its `}`."""
    cuts, depth = [], 0
    for token in _TOKEN.finditer(pattern):
        if token[0] in ("[", "\\") or (token[0] == "}" and not depth):
            raise TemplateError("The pattern has an unmatched bracket or backslash")
        depth += token[0] == "{"
        if depth == 1 and token[0] in ("{", ",", "}"):
            cuts.append(token.start())
        depth -= token[0] == "}"
        if cuts and not depth:
            return cuts
    if depth:
        raise TemplateError("The pattern has an unmatched brace")
    return []


def _matcher(segment: str) -> Callable[[str], object]:
    expression = "".join(map(_translate, _TOKEN.findall(segment)))
    compiled = compile_pattern(f"(?s){expression}").compiled
    return lambda name: compiled.fullmatch(name.encode(errors="replace"))


def _translate(token: str) -> str:
    if len(token) <= 2:
        return _WILDCARDS.get(token) or _code(token[-1])
    negated = token[1] in "!^"
    items = _CLASS_ITEM.findall(token[1 + negated : -1])
    ranges = "".join(f"{_code(low)}-{_code(max(low, high))}" for low, high in items)
    return f"[{'^' * negated}{ranges}]"


def _code(character: str) -> str:
    return f"\\x{{{ord(character):x}}}"
