"""RFC 3339 timestamps and Go's durations. The present time is never known."""

import re
from datetime import UTC, datetime, timedelta, timezone
from typing import NamedTuple

from policy_gate.diagnostics import TemplateError
from policy_gate.values.function import TEXT, NoExactAnswerError, check_size, function
from policy_gate.values.types import NUMBER, STRING

_TIMESTAMP = re.compile(
    r"(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(?:\.(\d+))?(?:Z|([+-])(\d\d):([0-5]\d))", re.ASCII
)
_DURATION_PART = re.compile(r"(?=\.?\d)0*+(\d{0,19})(?:\.(\d*))?(ns|us|µs|μs|ms|s|m|h)", re.ASCII)
_DATE_TOKEN = re.compile(r"''|'((?:[^']|'')*+)'|([a-zA-Z])\2*+|[^'a-zA-Z]+|'")
_SECOND = 10**9
_NANOSECONDS = {
    "ns": 1,
    **dict.fromkeys(("us", "µs", "μs"), 10**3),
    "ms": 10**6,
    "s": _SECOND,
    "m": 60 * _SECOND,
    "h": 3600 * _SECOND,
}
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


class Instant(NamedTuple):
    time: datetime
    nanoseconds: int


def parse_timestamp(text: str) -> Instant:
    found = _TIMESTAMP.fullmatch(text)
    try:
        if found is None:
            raise ValueError
        year, month, day, hour, minute, second = map(int, found.groups()[:6])
        if year == 0:  # Python's calendar starts a year after Go's
            raise NoExactAnswerError
        offset = timedelta(hours=int(found[9] or 0), minutes=int(found[10] or 0))
        zone = timezone(-offset if found[8] == "-" else offset) if offset else UTC
        time = datetime(year, month, day, hour, minute, second, tzinfo=zone)
    except ValueError:
        raise TemplateError("The timestamp is not in RFC 3339 form, such as 2026-01-31T08:00:00Z") from None
    return Instant(time, int((found[7] or "")[:9].ljust(9, "0")))


def _duration(text: str) -> int:
    """In nanoseconds."""
    check_size(len(text))
    position = total = 0
    body = text[1:] if text.startswith(("+", "-")) else text
    while part := _DURATION_PART.match(body, position):
        unit, fraction = _NANOSECONDS[part[3]], (part[2] or "")[:19]
        total += int(part[1] or 0) * unit + int(int(fraction or 0) * (unit / 10 ** len(fraction)))
        position = part.end()
    total = -total if text.startswith("-") else total
    if body != "0" and not (0 < position == len(body) and -(2**63) <= total < 2**63):
        raise TemplateError('The duration is not valid. Write it like "1h30m" or "-10s"')
    return total


def rfc3339(time: datetime) -> str:
    return time.isoformat(timespec="seconds").replace("+00:00", "Z")


@function(TEXT, TEXT, returns=STRING, not_null=False)
def timeadd(start: str, duration: str) -> str:
    time, nanoseconds = parse_timestamp(start)
    try:
        return rfc3339(time + timedelta(seconds=(nanoseconds + _duration(duration)) // _SECOND))
    except OverflowError:
        raise NoExactAnswerError from None


@function(TEXT, TEXT, returns=NUMBER)
def timecmp(first: str, second: str) -> int:
    # This function alone takes an hour of one digit, and a decimal comma.
    left, right = (
        parse_timestamp(re.sub(r"T(?=\d:)", "T0", text.replace(",", "."))) for text in (first, second)
    )
    return (left > right) - (left < right)


def _verbs(time: datetime) -> dict[str, str]:
    month, weekday = _MONTHS.split()[time.month - 1], _WEEKDAYS.split()[time.weekday()]
    offset = time.isoformat()[-6:]
    numbers = {
        "M": time.month,
        "D": time.day,
        "h": time.hour,
        "H": time.hour % 12 or 12,
        "m": time.minute,
        "s": time.second,
    }
    return {
        **{letter: str(number) for letter, number in numbers.items()},
        **{letter * 2: f"{number:02}" for letter, number in numbers.items()},
        "YY": f"{time.year % 100:02}",
        "YYYY": f"{time.year:04}",
        "MMM": month[:3],
        "MMMM": month,
        "EEE": weekday[:3],
        "EEEE": weekday,
        "AA": "AM" if time.hour < 12 else "PM",
        "aa": "am" if time.hour < 12 else "pm",
        "Z": offset if time.utcoffset() else "Z",
        "ZZZ": offset.replace(":", "") if time.utcoffset() else "UTC",
        "ZZZZ": offset.replace(":", ""),
        "ZZZZZ": offset,
        "''": "'",
    }


@function(TEXT, TEXT, returns=STRING)
def formatdate(layout: str, text: str) -> str:
    check_size(len(layout))  # each character may be a verb
    verbs = _verbs(parse_timestamp(text).time)

    def expand(token: re.Match[str]) -> str:
        if token[0] in verbs:
            return verbs[token[0]]
        if token[2] or token[0] == "'":
            raise TemplateError(f"The format has an invalid verb or an open quote at offset {token.start()}")
        return token[0] if token[1] is None else token[1].replace("''", "'")

    return _DATE_TOKEN.sub(expand, layout)


@function(returns=STRING)
def timestamp() -> str:
    raise NoExactAnswerError


@function(returns=STRING)
def plantimestamp() -> str:
    raise NoExactAnswerError
