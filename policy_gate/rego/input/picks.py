"""The instances that a rule picks by address or position, where a stand-in may become one of them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from policy_gate.model.stack import ANY_KEY, INSTANCE_KEY
from policy_gate.rego.input.patterns import Cursor
from policy_gate.rego.reads.readset import Read, ReadSet, Rows
from policy_gate.rego.reads.shape import Key


def picked(
    own: Key, siblings: Cursor, reads: Mapping[str, ReadSet], parameters: Collection[str]
) -> Iterator[tuple[Key, dict[str, list[Read]]]]:
    """Each such key beside the stand-in's `own`, with its reads by rule. A parameter's text may be one."""
    at = len(siblings.path)
    for key in sorted(siblings.named.union(parameters), key=str):
        if key != own and _may_become(own, key):
            by_rule = defaultdict(list)
            for rule, read in siblings.step(key).readers:
                if read.keys[at:] and (read.pattern[at] == key or _is_given(reads[rule].rows, read.keys[at])):
                    by_rule[rule].append(read)
            yield key, by_rule


def _may_become(own: Key, key: Key) -> bool:
    if isinstance(own, int) or isinstance(key, int):
        return isinstance(own, int) and isinstance(key, int) and key > own  # it moves all that follow
    return bool(re.fullmatch(INSTANCE_KEY.pattern.join(map(re.escape, own.split(ANY_KEY))), key))


def _is_given(rows: Rows, key: int) -> bool:
    return any(rows[row].is_constant("parameters") for row in rows.under([key]))
