"""What a rule looks for in something that it takes whole, as `walk` does.

Such a rule names no path, so only the words in its conditions tell which document it was written for.
"""

from collections.abc import Iterable, Iterator

from policy_gate.rego.reads.readset import Read, Rows
from policy_gate.rego.reads.shape import CONFTEST_VIEWS, PLAN_VIEWS, Pattern
from policy_gate.rego.reads.state import Depth
from policy_gate.rego.reads.terms import RegoSet

_ONLY_IN_PLANS = ("references", "expression", "count_expression", "for_each_expression", "depends_on")
_ONLY_IN_TEMPLATES = {
    "provisioner": ("provisioner", "local-exec", "remote-exec"),
    "lifecycle": ("lifecycle", "prevent_destroy", "ignore_changes", "create_before_destroy"),
    "depends_on": ("depends_on",),
    "for_each": ("for_each",),
}
# Beside a view's own name, the words that point to it.
_OF_PLANS = {
    "resource_changes": ("change", "after", "after_unknown", "before", "actions", "module_address"),
    "planned_values": ("mode", "provider_name", "root_module", "child_modules", "sensitive_values"),
    "configuration": (
        *("expressions", "constant_value", "provisioners", "module_calls", "provider_config"),
        *(
            "provider_config_key",
            "version_constraint",
            "full_name",
            "references",
            "count_expression",
            "for_each_expression",
        ),
    ),
}
_OF_CONFTEST = {
    "resource": tuple(word for words in _ONLY_IN_TEMPLATES.values() for word in words),
    "variable": ("validation",),
    "terraform": ("required_providers", "required_version"),
}


def takes_all(read: Read) -> bool:
    """Whether it may be of any key of the input."""
    return read.pattern[0] is None if read.pattern else read.depth is Depth.FULL


def sought_by(read: Read, rows: Rows) -> Iterator[Pattern]:
    """The places that the read stands for, although it does not name them."""
    if takes_all(read):
        words = _words(rows, read.guards)
        views = _views(words, (*PLAN_VIEWS, "prior_state", "resource_drift"), _OF_PLANS)
        for view in views or _views(words, CONFTEST_VIEWS, _OF_CONFTEST):
            yield (view,)
            yield from _perhaps_lacking(view, words)
    elif read.depth is Depth.FULL and (_holds_blocks(read.pattern) or holds_expressions(read.pattern)):
        yield from _perhaps_lacking(str(read.pattern[0]), _words(rows, read.guards))


def holds_expressions(pattern: Pattern) -> bool:
    if pattern[:1] != ("configuration",) or {"constant_value", *_ONLY_IN_PLANS} & set(pattern):
        return False
    holders = ("configuration", "root_module", "module_calls", "module", "resources", "provisioners")
    last = [key for key in pattern if isinstance(key, str)][-1]
    return "expressions" in pattern or last in (*holders, "provider_config", "outputs")


def _holds_blocks(pattern: Pattern) -> bool:
    return (
        pattern[:1] == ("resource",)
        and len(pattern) <= 4
        and not any(isinstance(k, str) for k in pattern[3:])
    )


def _views(words: set[str], views: Iterable[str], pointers: dict[str, tuple[str, ...]]) -> list[str]:
    return [view for view in views if not words.isdisjoint((view, *pointers.get(view, ())))]


def _perhaps_lacking(view: str, words: set[str]) -> Iterator[Pattern]:
    if view == "configuration":
        yield from ((view, word) for word in _ONLY_IN_PLANS if word in words)
    elif view == "resource":
        yield from ((view, name) for name, own in _ONLY_IN_TEMPLATES.items() if words.intersection(own))


def _words(rows: Rows, bodies: Iterable[int]) -> set[str]:
    constants = (rows[row].value for row in rows.under(bodies) if rows[row].op == "const")
    lists = (one if isinstance(one, list | dict | RegoSet) else [one] for one in constants)
    return {word for words in lists for word in words if isinstance(word, str)}
