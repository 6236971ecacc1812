"""Text as Markdown that stays text: no markup, link, mention, quick action or way out of a table."""

import re

from policy_gate.reports.wording import visible

_MARKUP = re.compile(r"[\\`*_\[\]|~$!#]|^[-+=/]|(?<=\d)[.)](?= )")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# Forges link these after rendering, so escapes do not help: only a code span does.
_AUTOLINKED = re.compile(r"((?<!\S)\S*?(?:[@#!]\S|://|www\.|:\w+:)\S*)")


def plain(text: str) -> str:
    """One line of text."""
    pieces = _AUTOLINKED.split(visible(text.replace("\n", " ").strip()))
    return "".join(
        code(piece) if index % 2 else _MARKUP.sub(r"\\\g<0>", piece).translate(_ENTITIES)
        for index, piece in enumerate(pieces)
    )


def prose(text: str) -> str:
    """A rule's own description or fix, whose `code spans` are kept."""
    pieces = re.split(r"(?:(?<=[\s(])|^)`([^`\n]+)`(?!`)", text.replace("\n", " "))
    return "".join(
        code(piece)
        if index % 2
        else " " * piece.startswith(" ") + plain(piece) + " " * (piece[1:][-1:] == " ")
        for index, piece in enumerate(pieces)
    )


def code(text: str) -> str:
    """A code span. A bar would end a table's cell even inside one, so it is shown as a broken bar."""
    text = visible(text).replace("|", "¦")
    fence = _fence(text, 1)
    padding = " " if text.startswith("`") or text.endswith("`") or not text.strip() else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def code_block(lines: list[str], language: str = "") -> str:
    """The lines are indented, so that none can start a quick action."""
    text = "\n".join(f" {visible(line)}" for line in lines)
    fence = _fence(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
