"""Whether a finding goes no further than an earlier one did."""

import hashlib
import ipaddress
import json
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from policy_gate.model.result import Extent
from policy_gate.model.stack import Json
from policy_gate.values.pieces import FILLINGS

Traffic = dict[str, list[str]]  # by field: ranges, words, and digests that begin with "#"

ANY_TERM = "*"  # for an argument that the provider has yet to choose
HOLDS = " holds"  # in the name of a term that lists members, of which there may be none
_RANGE = re.compile(r"(\d{1,18})(?:-(\d{1,18}))?")


def is_within(new: Extent, old: Extent) -> bool:
    if has_other_secrets(new, old):
        return False
    if (old.instances or new.instances) and old.name not in (None, new.name):  # another has its position
        return False
    if old.secrets and (new.secrets or 0) > old.secrets:
        return False
    if not all(
        name in new.bounds and set(new.bounds[name]) <= set(each) for name, each in old.bounds.items()
    ):
        return False
    cases = new.cases or ({"": True} if old.pooled else {})
    if new.pooled and not old.cases:  # then both speak for all values
        cases = {}
    return _reaches_no_further(new, old) and all(
        _was_as_bad(values, new if each is True else each, old) for values, each in cases.items() if each
    )


def _was_as_bad(values: str, new: Extent, old: Extent) -> bool:
    """In every earlier case that these values may fall under. A case names only the variables that matter."""
    cases = old.cases or {"": True}
    met = [cases[values]] if values in cases else [cases[each] for each in cases if _agree(values, each)]
    return bool(met) and all(each and _reaches_no_further(new, old if each is True else each) for each in met)


def case_of(values: Mapping[str, Json]) -> str:
    return " ".join(f"{name}={digest(values[name])}" for name in sorted(values))


def _agree(one: str, other: str) -> bool:
    choices = {*one.split(), *other.split()}
    return len(choices) == len({each.partition("=")[0] for each in choices})


def _reaches_no_further(new: Extent, old: Extent) -> bool:
    """With one choice of the variables' values."""
    if new.severity is not None and old.severity is not None and new.severity > old.severity:
        return False
    if not (set(old.limits) <= set(new.limits) and _has_no_wider_terms(new, old)):
        return False
    if not all(_is_kept_out(each, new) for each in old.denied):
        return False
    if not all(key in old.grants and is_within(each, old.grants[key]) for key, each in new.grants.items()):
        return False
    if new.stated is not None and old.stated is not None:
        return contains(old.stated, new.stated) and _has_no_other_unknowns(new, old)
    if new.stated is not None or old.stated is not None:  # the rule has begun or ceased to state one
        is_withheld = "(message)" in (*old.attributes, *new.attributes)  # or one of them rests on a secret
        return new.message == old.message and not is_withheld
    if new.rule and new.rule == old.rule:  # so whatever differs comes from the template
        return (new.message, new.attributes) == (old.message, old.attributes)
    if new.message != old.message:  # it has been reworded, or else it is about something else
        return (old.attributes, old.lists) == (new.attributes, new.lists)
    # An attribute that only one of them has is one that the rule has begun or ceased to read.
    return all(old.attributes.get(name, digest) == digest for name, digest in new.attributes.items())


def _has_no_wider_terms(new: Extent, old: Extent) -> bool:
    """An argument that is left out may mean "any", or "none". So to add or remove one counts."""
    return all(
        old.terms.get(name) == [ANY_TERM]
        or (HOLDS in name and name not in new.terms)
        or (name in old.terms and name in new.terms and contains(old.terms[name], new.terms[name]))
        for name in old.terms.keys() | new.terms.keys()
    )


def _is_kept_out(traffic: Traffic, extent: Extent) -> bool:
    """It is still denied, or else no longer allowed."""
    return not may_overlap(traffic, extent.traffic) or any(
        all(name in traffic and contains(items, traffic[name]) for name, items in denial.items())
        for denial in extent.denied
    )


def may_overlap(one: Traffic, other: Traffic) -> bool:
    return all(
        any(_may_meet(first, second) for first in one[name] for second in other[name])
        for name in one.keys() & other.keys()
    )


def _may_meet(one: str, other: str) -> bool:
    if (first := _bounds(one)) and (second := _bounds(other)):
        return first[0] == second[0] and first[1] <= second[2] and second[1] <= first[2]
    return one == other or not (one.isalnum() and other.isalnum())


def _has_no_other_unknowns(new: Extent, old: Extent) -> bool:
    """Where there was none, one that the rule states can lie only within a wildcard, which holds anything."""
    return all(
        contains(old.unknowns[name], each)
        if name in old.unknowns
        else any(filling in json.dumps(new.stated) for filling in FILLINGS)
        for name, each in new.unknowns.items()
    )


def has_other_secrets(new: Extent, old: Extent) -> bool:
    """Only the seals can tell, and an extent that was read from a file has none."""
    if new.seal and old.seal and new.seal != old.seal:
        return True
    return bool(old.secret_seals and new.secret_seals - old.secret_seals)


def contains(old: Json, new: Json) -> bool:
    """Of what rules state. docs/writing-policies.md has the table."""
    if old == "*" or (type(old) is type(new) and old == new) or new is False or new is None:
        return True
    if isinstance(new, list) or isinstance(old, list):
        olds, news = (each if isinstance(each, list) else [each] for each in (old, new))
        texts = {each for each in olds if isinstance(each, str)}
        return all(
            (isinstance(item, str) and item in texts) or any(contains(each, item) for each in olds)
            for item in news
        )
    if isinstance(old, dict) and isinstance(new, dict):
        excepts_as_much = contains(new.get("except"), old.get("except"))
        return excepts_as_much and all(contains(old.get(key), new[key]) for key in new.keys() - {"except"})
    if type(old) in (int, float) and type(new) in (int, float):
        return bool(new <= old)
    return isinstance(old, str) and isinstance(new, str) and _text_contains(old, new)


def is_range(text: str) -> bool:
    """Of several numbers, or of addresses. One number alone may well be an account's."""
    return any(mark in text for mark in "-.:") and text[:1] in "0123456789:fF" and _bounds(text) is not None


def digest(data: Json) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:16]


def _text_contains(old: str, new: str) -> bool:
    if (outer := _bounds(old)) and (inner := _bounds(new)):
        return outer[0] == inner[0] and outer[1] <= inner[1] and inner[2] <= outer[2]
    return "*" in old and fnmatchcase(new, old.replace("[", "[[]").replace("?", "[?]"))


def _bounds(text: str) -> tuple[int, int, int] | None:
    """Of a range of numbers (kind 0) or of addresses (kind 4 or 6): its kind, first and last."""
    if found := _RANGE.fullmatch(text):
        return 0, int(found[1]), int(found[2] or found[1])
    try:
        network = ipaddress.ip_network(text, strict=False)
    except ValueError:
        return None
    return network.version, int(network.network_address), int(network.broadcast_address)
