"""Text as HTML that stays text."""

import re
from collections.abc import Sequence
from html import escape

from policy_gate.model.result import Snippet
from policy_gate.reports.wording import term, visible, without_commands


def text(content: str) -> str:
    return without_commands("\n".join(escape(visible(line)) for line in content.split("\n")))


def code(content: str) -> str:
    return f"<code>{text(content)}</code>"


def prose(content: str) -> str:
    """A rule's own description or fix, whose `code spans` are kept."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", text(content))


def muted(content: str) -> str:
    return f'<span class="muted">{text(content)}</span>'


def tag(severity: str, label: str = "") -> str:
    return f'<span class="tag {severity}">{label or term(severity)}</span>'


def source_line(snippet: Snippet | None) -> str:
    if snippet is None:
        return ""
    line, (start, end) = snippet.text.replace("\t", " "), snippet.underline
    return f"<pre>{text(line[:start].lstrip())}<mark>{text(line[start:end])}</mark>{text(line[end:])}</pre>"


def table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Cells are HTML already. Each carries its column's name, which a narrow screen shows beside it."""
    heading = "".join(f'<th scope="col">{name}</th>' for name in head)
    body = "\n".join(
        "<tr>"
        + "".join(
            f'<td data-name="{name}"><div>{cell}</div></td>' for name, cell in zip(head, row, strict=True)
        )
        + "</tr>"
        for row in rows
    )
    return f"<table><thead><tr>{heading}</tr></thead><tbody>{body}</tbody></table>" if rows else ""
