"""Read `# policy-gate:waive RULE until=DATE reason` comments."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from policy_gate.errors import GateError, UsageError
from policy_gate.hcl.annotations import annotated_items, annotations, items_by_line
from policy_gate.source import SourceFile

_FORM = "Write: # policy-gate:waive RULE [until=YYYY-MM-DD] the reason"
_LIKE_A_DATE = re.compile(r"(?i)^(unti\w*|exp\w*)[=:]|^\w+=\d{4}\W|(until|expires?)[=:\uff1a\uff1d]\d")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_GAP = r"[-/., ]{1,2}"
_DAY = (
    r"(?:\d{4}(?: ?[-/.年月] ?\d\d?){2}|20\d{6}\b|(?:\d\d?[-/.]){2}\d{4}|(?:\d\d?[-/]){2}\d\d\b"
    rf"|(?:\d\d?\w{{0,2}}{_GAP}(?:of )?{_MONTH}|{_MONTH}{_GAP}\d\d?\w{{0,2}}){_GAP}\d{{4}}"
    rf"|\d{{4}}{_GAP}{_MONTH}{_GAP}\d\d?\b)"
)
# A reason may have several dates, so the plainest words come first.
_ENDINGS = (
    r"\b(?:until|till)|截至|截止",
    r"\b(?:expires?|expiry|expiration|valid through|deadline)|有效期|到期|过期|失效",
)
_FILLER = (
    r" (?:on|at|after|by|is|set|to|date|the|end|of|and|including|[a-z]+day|mon|tue|wed|thu|fri|sat|sun)"
    r"| ?[日期时间至到为于是]"
)
_FIRST_DAY = rf"(?:{_DAY} ?日? ?(?:至|到|to|[-~]) ?)?"  # of a period
_ENDS_IN_WORDS = [
    *(re.compile(rf"(?i)(?:{each})(?:{_FILLER}){{0,4}}\W{{0,3}}{_FIRST_DAY}({_DAY})") for each in _ENDINGS),
    re.compile(rf"(?i)({_DAY}) ?日? ?后?(?:截止|到期|过期|失效)"),
]


class InlineWaiver(NamedTuple):
    rule: str
    reason: str
    until: date | None
    file: str
    line: int  # of the comment
    subject_line: int  # of the code that it stands on or above
    cut_off: str | None  # why it has no subject after all, and so excuses nothing
    item: tuple[int, int] | None = None  # the offsets of the items beside it, if it is for those alone


def read_inline_waivers(file: SourceFile) -> Iterator[InlineWaiver | GateError]:
    """Each waiver in a file of native syntax, or what is wrong with it."""
    try:
        found = list(annotations(file, "policy-gate"))
        items = items_by_line(file) if found else {}
    except GateError:
        return  # the file does not parse, which is reported already
    for annotation in found:
        try:
            rules, reason, until = _parse(annotation.text.split(), annotation.sequel)
        except UsageError as error:
            yield UsageError(f"Malformed waiver: {error.message}", _FORM, file.path, annotation.line)
        else:
            place = (file.path, annotation.line, annotation.subject_line, annotation.cut_off)
            span = annotated_items(annotation, items)
            item = (span.start, span.end) if span else None
            yield from (InlineWaiver(rule, reason, until, *place, item) for rule in rules)


def _parse(words: list[str], sequel: str) -> tuple[list[str], str, date | None]:
    if words[:1] != ["waive"]:
        raise UsageError('"policy-gate:" must be followed by "waive"')
    if len(words) == 1:
        raise UsageError("it names no rule")
    listed, *rest = words[1:]
    rules = listed.split(",")
    if not all(rules):
        raise UsageError("its list of rules must have no spaces")
    # Anything that looks like a date option is one, or a typo would make the waiver last for ever.
    dated = [word for word in rest if _LIKE_A_DATE.search(word)]
    if re.match(r"(?i)(until|expires?) [=\d]", " ".join(rest[:2])):
        dated.append(rest[0])
    reason = " ".join(word for word in rest if word not in dated)
    worded = [day for form in _ENDS_IN_WORDS for day in form.findall(" ".join([reason, *sequel.split()]))]
    until = _date(dated or [_as_option(each) for each in worded[:1]])
    if not reason:
        raise UsageError("it gives no reason")
    return rules, reason, until


def _as_option(worded: str) -> str:
    numbers = re.findall(r"\d{1,4}", re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", worded))
    if month := re.search(_MONTH, worded.lower()):
        day, year = sorted(numbers, key=len)
        numbers = [year, str(_MONTHS.index(month[0][:3]) + 1), day]
    return f"until={'-'.join(each.zfill(2) for each in numbers)}"


def _date(words: list[str]) -> date | None:
    if not words:
        return None
    if len(words) == 1 and re.fullmatch(r"until=\d{4}-\d\d-\d\d", words[0]):
        try:
            return date.fromisoformat(words[0].removeprefix("until="))
        except ValueError:
            pass
    raise UsageError(f'"{" ".join(words)}" is not a date of the form until=2027-03-31')
