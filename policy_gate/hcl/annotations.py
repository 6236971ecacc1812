"""Comments that say something about the code that they stand on or above."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from policy_gate.hcl.native import comments, parse_body
from policy_gate.hcl.syntax import Body, Call, Expression, ObjectOf, TupleOf
from policy_gate.hcl.walk import walk
from policy_gate.source import SourceFile, Span

# A line that opens a block, sets an attribute or closes either, after any comment marks.
_CODE = re.compile(r"""(?m)^[ \t#/*]*+(?:[\w"-]++[ \t]*+=|(?:[\w"-]++[ \t]*+){1,3}\{|[\]}][ \t\r*/]*$)""")
# How an item of a list, object or call begins, once its texts are emptied.
_ITEM = re.compile(
    r"""(?:[\w-]++ *+: *+)?(?:[{\[("]|<<|!?[\w:-]++[.(\[][\w"(\[{)]|\w++\($)"""
    r"|[\w-]++ *+,|(?:-?\d++|true|false|null)$"
)
_TEXT = re.compile(r'"(?:[^"\\]|\\.)*+"')
_PROSE = re.compile(r"[\w.)\]] ++\w|\w, ++[^\W\d]++$")
_LOOP = re.compile(r"[\[{] *+for ")


class Annotation(NamedTuple):
    text: str  # what follows `keyword:`
    line: int
    subject_line: int
    cut_off: str | None  # why the code on that line does not directly follow the comment
    sequel: str  # the plain comments on the lines below, into which its text may wrap


class Holder(NamedTuple):
    """A block, attribute or item of several lines."""

    name: str  # empty for an item of a list or call
    text: str  # without its layout
    namesakes: Counter[str]  # the texts of the others beside it that have its name


def annotations(file: SourceFile, keyword: str) -> Iterator[Annotation]:
    """The comments of the form `# keyword: text`, in a file of native syntax."""
    if keyword not in file.text or file.path.endswith(".json"):
        return
    opening = re.compile(rf"(?:#+|//+|/\*+)\s*{re.escape(keyword)}\s*:")
    found = comments(file)
    subjects = _subjects(found)
    for position, comment in enumerate(found):
        if marker := opening.match(comment.text):
            text = comment.text[marker.end() :]
            text = text.removesuffix("*/") if comment.text.startswith("/*") else text
            line, cut_off = subjects[comment.start]
            sequel = []
            for index in range(position + 1, len(found)):
                if cut_off or found[index].line >= line or opening.match(found[index].text):
                    break
                sequel.append(found[index].text.lstrip("#/* \t"))
            yield Annotation(text.strip(), comment.line, line, cut_off, " ".join(sequel))


def annotated_lines(span: Span) -> list[int]:
    """The subject lines that stand for an attribute or block: its first and its last."""
    return sorted({span.line, span.file.position(max(span.start, span.end - 1))[0]})


def items_by_line(file: SourceFile) -> dict[int, list[Span]]:
    """The items that start on each line, of each list, object or call that goes on beyond that line."""
    found: dict[int, list[Span]] = {}
    for node in _expressions(parse_body(file)):
        by_line: dict[int, list[Span]] = {}
        for item in _items(node):
            by_line.setdefault(item.line, []).append(item)
        for line, items in by_line.items():
            if len(by_line) > 1 or line not in annotated_lines(node.span):
                found.setdefault(line, []).append(Span(file, items[0].start, items[-1].end))
    return found


def annotated_items(annotation: Annotation, items: dict[int, list[Span]]) -> Span | None:
    """The items next to a comment. It is about those, and not about all that their line opens or closes."""
    on_line = sorted(items.get(annotation.subject_line, ()), key=lambda each: each.start)
    if not on_line:
        return None
    if annotation.line == annotation.subject_line:
        return on_line[-1]
    file, start, _ = on_line[0]
    before = file.text[file.line_span(annotation.subject_line).start : start]
    return None if before.strip(" \t,") else on_line[0]


def holders_of(body: Body, line: Span) -> Iterator[Holder]:
    """What a line is a part of, from the outside in."""
    yield from _holders([(name, each.span) for name, each in body.attributes.items()], line)
    yield from _holders([(" ".join([each.type, *each.labels]), each.span) for each in body.blocks], line)
    for attribute in body.attributes.values():
        for node in walk(attribute.value) if _goes_beyond(attribute.span, line) else ():
            items = _items(node)
            names = [key.span.text for key, _ in node.items] if type(node) is ObjectOf else [""] * len(items)
            yield from _holders(list(zip(names, items, strict=True)), line)
    for block in body.blocks:
        yield from holders_of(block.body, line) if _goes_beyond(block.span, line) else ()


def _holders(parts: Sequence[tuple[str, Span]], line: Span) -> Iterator[Holder]:
    for name, span in parts:
        if _goes_beyond(span, line):
            others = (each for its_name, each in parts if its_name == name and each is not span)
            yield Holder(name, _words(span), Counter(map(_words, others)))


def _goes_beyond(span: Span, line: Span) -> bool:
    return span.start < line.end and line.start < span.end and "\n" in span.text


def _words(span: Span) -> str:
    return " ".join(span.text.split())


def _is_code(comment: Span, parsed: Callable[[SourceFile], Body]) -> bool:
    """What looks like an item is a remark, unless it stands where an item could."""
    if _CODE.search(comment.text):
        return True
    texts = (_TEXT.sub('""', line).lstrip(" \t#/*") for line in comment.text.splitlines())
    lines = (re.split(r"#|//|\*/", text)[0].rstrip() for text in texts)
    return any(
        _ITEM.match(each) and (_LOOP.search(each) or not _PROSE.search(each)) for each in lines
    ) and _is_in_value(comment, parsed(comment.file))


def _is_in_value(comment: Span, body: Body) -> bool:
    def holds(span: Span) -> bool:
        return span.start < comment.start < span.end

    inner = (block.body for block in body.blocks if holds(block.span))
    return any(holds(each.span) for each in body.attributes.values()) or any(
        _is_in_value(comment, each) for each in inner
    )


def _expressions(body: Body) -> Iterator[Expression]:
    for attribute in body.attributes.values():
        yield from walk(attribute.value)
    for block in body.blocks:
        yield from _expressions(block.body)


def _items(node: Expression) -> list[Span]:
    if type(node) is ObjectOf:
        return [Span(key.file, key.start, value.end) for key, value in node.items]
    items = node.items if type(node) is TupleOf else node.arguments if type(node) is Call else []
    return [item.span for item in items]


def _subjects(found: list[Span]) -> dict[int, tuple[int, str | None]]:
    """By each comment's offset: its own line if code precedes it there, else the next line of code.

    With the line comes what stands in between, if it is more than further remarks.
    """
    space, parsed = re.compile(r"\s*"), cache(parse_body)
    comment_at = {comment.start: comment for comment in found}
    ahead: dict[int, tuple[int, str | None]] = {}
    subjects = {}
    for file, start, end in reversed(found):
        following = blank.end() if (blank := space.match(file.text, end)) else end
        if following in comment_at:
            code, obstacle = ahead[following]
            if _is_code(comment_at[following], parsed):
                obstacle = "commented-out code follows it"
        else:
            is_last = file.text[following : following + 1] in ("", "}", "]", ")")
            code, obstacle = following, "no block or attribute follows it" if is_last else None
        if file.position(following)[0] > file.position(end - 1)[0] + 1:
            obstacle = "a blank line follows it"
        ahead[start] = code, obstacle
        line = file.position(start)[0]
        trails_code = file.text[file.line_span(line).start : start].strip()
        subjects[start] = (line, None) if trails_code else (file.position(code)[0], obstacle)
    return subjects
