"""Terraform counts what a reader sees as one character: grapheme clusters, as Unicode 15.0 has them."""

import re
from collections.abc import Callable, Sequence
from functools import cache

# Latin and Chinese text in which no character joins its neighbour.
_MAY_JOIN = "\r\n|[^\x00-\u02ff\u3000-\u3029\u4e00-\u9fff\uff01-\uff5e]"

# Not \X, which follows later versions of Unicode in joining Indic conjuncts.
_CLUSTER = r"""(?x)
    \r\n | [\p{GCB=Control}\r\n]
  | \p{GCB=Prepend}*
    (?: \p{GCB=L}* (?: \p{GCB=V}+ | \p{GCB=LV} \p{GCB=V}* | \p{GCB=LVT} ) \p{GCB=T}*
      | \p{GCB=L}+ | \p{GCB=T}+
      | \p{GCB=RI}{2}
      | \p{Extended_Pictographic} (?: \p{GCB=Extend}* \u200d \p{Extended_Pictographic} )*
      | [^\p{GCB=Control}\r\n]
    )
    [\p{GCB=Extend}\u200d\p{GCB=SpacingMark}]*
"""


def clusters(text: str) -> Sequence[str]:
    if text.isascii() and "\r" not in text:
        return text
    return _splitter()(text) if re.search(_MAY_JOIN, text) else text


@cache
def _splitter() -> Callable[[str], list[str]]:
    import regex

    return regex.compile(_CLUSTER).findall
