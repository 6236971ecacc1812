"""The language of the reports for people. English is the source, and loads no catalogue.

`python -m tools.catalogues` collects the literals that are given to `tr`, `plural`, `later`, `counted`
and `Noun`.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, Literal, NewType, TypeAlias

from policy_gate.errors import UsageError

if TYPE_CHECKING:
    from gettext import NullTranslations

Domain: TypeAlias = Literal["reports", "rules", "frameworks"]
Noun = NewType("Noun", str)  # in the singular, for `counted`

ENGLISH = "en"
LANGUAGES = {ENGLISH: "en", "zh": "zh-Hans"}  # with the tag that HTML knows each by

_current = ContextVar("language", default=ENGLISH)


@contextmanager
def speaking(language: str) -> Iterator[None]:
    if language not in LANGUAGES:
        raise UsageError(f'There is no language "{language}"', f"Languages: {', '.join(LANGUAGES)}.")
    token = _current.set(language)
    try:
        yield
    finally:
        _current.reset(token)


def current() -> str:
    return _current.get()


def tr(message: str, /, **values: object) -> str:
    """A phrase of ours, with its `{placeholders}` filled. The values are not translated."""
    return look_up("reports", message).format(**values)


def plural(number: int, one: str, many: str, /, **values: object) -> str:
    """`{n}` is the number."""
    if current() == ENGLISH:
        message = one if number == 1 else many
    else:
        message = _catalogue(current(), "reports").ngettext(one, many, number)
    return message.format(n=f"{number:,}", **values)


def forms_of(noun: str) -> tuple[str, str]:
    return f"{{n}} {noun}", f"{{n}} {noun}s"


def later(message: str) -> str:
    """Marks a constant for the catalogue. Give it to `tr` where it is shown."""
    return message


def look_up(domain: Domain, text: str) -> str:
    """A text that the catalogue lacks stays as it is."""
    return text if current() == ENGLISH or not text else _catalogue(current(), domain).gettext(text)


def listed(names: Iterable[str]) -> str:
    return tr("{name}, {other}", name="", other="").join(names)


def clauses(parts: Iterable[str]) -> str:
    return tr("{clause}, {other}", clause="", other="").join(parts)


def sentences(parts: Iterable[str]) -> str:
    """Without the empty ones. A wide full stop brings its own space."""
    return "".join(part if part.endswith("。") else f"{part} " for part in parts if part).removesuffix(" ")


def labelled(label: str, text: str) -> str:
    return tr("{label}: {text}", label=label, text=text)


def with_aside(text: str, aside: str | None) -> str:
    return tr("{text} ({aside})", text=text, aside=aside) if aside else text


@cache
def _catalogue(language: str, domain: Domain) -> "NullTranslations":
    """Compiled on first use, so that no compiled copy can be missing or out of date."""
    from gettext import GNUTranslations
    from importlib.resources import files
    from io import BytesIO

    import polib

    source = (files(__package__) / "locale" / language / f"{domain}.po").read_text("utf-8")
    return GNUTranslations(BytesIO(polib.pofile(source, encoding="utf-8").to_binary()))
