"""A `Result` as text, with a module for each format. No I/O and no decisions."""

from importlib import import_module
from typing import TYPE_CHECKING

from policy_gate.errors import UsageError, did_you_mean
from policy_gate.reports.language import ENGLISH, speaking

if TYPE_CHECKING:
    from policy_gate.model.result import Result

FORMATS = ("text", "json", "sarif", "junit", "gitlab", "github", "markdown", "html", "baseline")
_FOR_PEOPLE = ("text", "markdown", "html")


def check_format(name: str) -> None:
    if name not in FORMATS:
        hint = did_you_mean(name, FORMATS) or f"Formats: {', '.join(FORMATS)}."
        raise UsageError(f'There is no format "{name}"', hint)


def render(result: "Result", format_name: str = "text", *, full: bool = False, lang: str = ENGLISH) -> str:
    """With `full`, the text report shows every finding in full. The other formats always hold them all.

    `lang` is for the text, Markdown and HTML reports. Those for programs are always in English.
    """
    check_format(format_name)
    module = import_module(f"{__name__}.{format_name}")
    with speaking(lang if format_name in _FOR_PEOPLE else ENGLISH):
        report: str = module.render(result, full=full) if format_name == "text" else module.render(result)
    return report
