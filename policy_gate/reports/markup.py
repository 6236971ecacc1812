"""Text as Markdown that stays text: no markup, link, mention, quick action or way out of a table."""

import re
from collections.abc import Iterable, Sequence

from policy_gate.reports.wording import visible

_MARKUP = re.compile(r"[\\`*_\[\]|~$!#]|^[-+=/:]|(?<=\d)[.)](?= |$)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# Forges link these after rendering, so escapes do not help: only a code span does.
_AUTOLINKED = re.compile(r"((?<!\S)\S*?(?:[@#!]\S|://|www\.|:\w+:)\S*)")
_CODE_SPAN = re.compile(r"(?:(?<=[\s(，。、；：（])|^)`([^`\n]+)`(?!`)")


def plain(text: str) -> str:
    """One line of text."""
    pieces = _AUTOLINKED.split(visible(text.replace("\n", " ").strip()))
    return "".join(
        code(piece) if index % 2 else _MARKUP.sub(r"\\\g<0>", piece).translate(_ENTITIES)
        for index, piece in enumerate(pieces)
    )


def prose(text: str) -> str:
    """A rule's own description or fix, whose `code spans` are kept."""
    pieces = _CODE_SPAN.split(text.replace("\n", " "))
    shown = ""
    for index, piece in enumerate(pieces):
        part = code(piece) if index % 2 else plain(piece)
        has_gap = not index % 2 and piece.startswith(" ")
        fences_touch = shown.endswith("`") and part.startswith("`")  # they would read as one longer fence
        shown += " " * (has_gap or fences_touch) + part
        shown += " " * bool(part and not index % 2 and piece.endswith(" "))
    return shown.strip()


def code(text: str) -> str:
    """A code span. A bar would end a table's cell even inside one, so it is shown as a broken bar."""
    text = visible(text).replace("|", "¦")
    fence = _fence(text, 1)
    padding = " " if not text or text[0] in "` " or text[-1] in "` " else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def html_code(text: str) -> str:
    """Code within a line of HTML, such as a `<summary>`, where Markdown is not read."""
    return f"<code>{visible(text).translate(_ENTITIES)}</code>"


def code_block(lines: list[str], language: str = "") -> str:
    """No line can start a quick action or, in a log, a workflow command."""
    return _fenced((f" {_without_command(visible(line))}" for line in lines), language)


def diff_block(rows: Iterable[str]) -> str:
    """The same for a patch, whose rows each begin with a sign or a space. Tabs stay."""
    return _fenced((_without_command(_visible_but_tabs(row)) for row in rows), "diff")


def verbatim_block(lines: Sequence[str], language: str) -> str | None:
    """Lines that a forge may commit as they stand. None if one hides something, or may be a quick action."""
    is_harmless = all(_visible_but_tabs(line) == line and not re.match(r"\s*/\w", line) for line in lines)
    return _fenced(lines, language) if is_harmless else None


def _visible_but_tabs(line: str) -> str:
    return "\t".join(map(visible, line.split("\t")))


def _without_command(line: str) -> str:
    return re.sub(r"^(\s*):(?=:)", r"\1\\x3a", line)


def _fenced(lines: Iterable[str], language: str) -> str:
    text = "".join(f"{line}\n" for line in lines)
    fence = _fence(text, 3)
    return f"{fence}{language}\n{text}{fence}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
