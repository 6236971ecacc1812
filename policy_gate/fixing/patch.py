"""Edited files as a patch for `git apply`."""

from collections.abc import Iterator

from policy_gate.edits.text import Lines, split_lines
from policy_gate.fixing.drafts import Draft

_CONTEXT = 3


def patch_of(path: str, draft: Draft) -> str:
    """The context stops short of a line that holds a secret."""
    old, shift = split_lines(draft.original.decode()), 0
    before, after = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    lines = [f"diff --git {before} {after}\n", f"--- {before}\n", f"+++ {after}\n"]
    for changes in _runs(draft):
        start, end = changes[0].start, changes[-1].end
        while start > max(changes[0].start - _CONTEXT, 0) and start - 1 not in draft.secret_lines:
            start -= 1
        while end < min(changes[-1].end + _CONTEXT, len(old)) and end not in draft.secret_lines:
            end += 1
        body, reached = [], start
        for change in changes:
            body += [f" {line}" for line in old[reached : change.start]]
            body += [
                *(f"-{line}" for line in old[change.start : change.end]),
                *(f"+{line}" for line in change.new),
            ]
            reached = change.end
        body += [f" {line}" for line in old[reached:end]]
        growth = sum(len(change.new) - (change.end - change.start) for change in changes)
        lines.append(f"@@ -{_range(start, end - start)} +{_range(start + shift, end - start + growth)} @@\n")
        lines += [line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in body]
        shift += growth
    return "".join(lines)


def shows_a_secret(draft: Draft) -> str | None:
    """git takes no hunk without the line that follows it."""
    if any(not draft.secret_lines.isdisjoint(range(each.start, each.end + 1)) for each in draft.changes()):
        return "A patch would show a secret beside it. Run the fix without --diff."
    return None


def _runs(draft: Draft) -> Iterator[list[Lines]]:
    run: list[Lines] = []
    for change in draft.changes():
        between = range(run[-1].end, change.start) if run else range(0)
        if len(between) > 2 * _CONTEXT or not draft.secret_lines.isdisjoint(between):
            yield run
            run = []
        run.append(change)
    yield from [run] if run else []


def _range(start: int, length: int) -> str:
    return f"{start + bool(length)},{length}"


def _quoted(path: str) -> str:
    if path.isprintable() and not {'"', "\\", " "} & set(path):
        return path
    data = path.encode("utf-8", "surrogateescape")
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in data) + '"'
