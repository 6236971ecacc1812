"""Report formats and their media types."""

import re

_MEDIA_TYPES = {
    "json": "application/json",
    "sarif": "application/sarif+json",
    "junit": "application/xml",
    "text": "text/plain",
    "markdown": "text/markdown",
    "html": "text/html",
    "gitlab": "application/json",
    "baseline": "application/json",
    "github": "text/plain",
}
_ALIASES = {"*/*": "json", "application/*": "json", "text/*": "text", "text/xml": "junit"}

FORMAT_OF_MEDIA_TYPE = {media_type: name for name, media_type in reversed(_MEDIA_TYPES.items())}


def media_type_of(format_name: str) -> str:
    return _MEDIA_TYPES[format_name]


def accepted_format(accept: str) -> str | None:
    """The format that an Accept header likes best; among equals, the first."""
    best, best_weight = None, 0.0
    for offer in (accept.strip() or "*/*").lower().split(","):
        media_type = offer.partition(";")[0].strip()
        stated = re.search(r";\s*q=(\d?\.?\d+)", offer)
        weight = float(stated[1]) if stated else 1.0
        name = FORMAT_OF_MEDIA_TYPE.get(media_type) or _ALIASES.get(media_type)
        if name and weight > best_weight:
            best, best_weight = name, weight
    return best
