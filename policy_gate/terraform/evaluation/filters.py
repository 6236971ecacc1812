"""A data source's arguments select what it finds, and the provider may put what it found in their place."""

from policy_gate.model.coverage import is_utility
from policy_gate.terraform.provider.model import BlockFacts
from policy_gate.values.types import ListType, MapType, SetType
from policy_gate.values.value import Unknown, Value, is_null, unmark

# Their `name` is a pattern, or a part of a name. The provider's prefix is left out, as sisters share them.
_FUZZY_NAMES = frozenset(
    {"compute_instance", "elb_certificate", "enterprise_project", "lb_certificate", "waf_certificate"}
)
# The plugin SDK takes an empty value for no filter at all.
_MATCHING_ANY = ("", 0, "all_granted_eps")


def overwritten_filters(
    type: str, written: dict[str, Value], values: dict[str, Value], facts: BlockFacts | None
) -> frozenset[str]:
    """The arguments whose result may differ from what is written. Any other must match exactly."""
    if is_utility(type):
        return frozenset()

    def may_differ(name: str, value: Value) -> bool:
        if name == "name" and type.partition("_")[2] in _FUZZY_NAMES:
            return True
        is_collection = isinstance(value, dict | tuple) or (
            isinstance(value, Unknown) and isinstance(value.type, ListType | MapType | SetType)
        )
        if not is_collection:
            return value in _MATCHING_ANY
        return facts is None or name in facts.chosen_if_omitted

    given = (name for name in values if not is_null(written.get(name)))
    return frozenset(name for name in given if may_differ(name, unmark(values[name])[0]))
