"""The parts that the input has, so that a rule which reads any other is not silent about it."""

from functools import lru_cache
from typing import NamedTuple, TypeAlias

from policy_gate.errors import did_you_mean

Key: TypeAlias = str | int
Pattern: TypeAlias = tuple[Key | None, ...]  # None stands for any key

# The positions of the keys in `input[section][type][address][field]`.
TYPE_AT, ADDRESS_AT, FIELD_AT = 1, 2, 3

LINKED_SECTIONS = ("resources", "data_sources")
TYPED_SECTIONS = (*LINKED_SECTIONS, "providers")
SECTIONS = (*TYPED_SECTIONS, "variables", "outputs", "modules")
CONFTEST_VIEWS = ("resource", "data", "provider", "variable", "module", "output", "terraform", "locals")
PLAN_VIEWS = ("resource_changes", "planned_values", "output_changes", "configuration", "format_version")
PLAN_WRAPPERS = ("plan", "tfplan")  # HCP Terraform and Scalr give their policies the plan under these
PLAN_ONLY = ("prior_state", "resource_drift", "relevant_attributes", "terraform_version", "checks")
PLAN_KEYS = (*PLAN_VIEWS, *PLAN_ONLY, "variables")
VIEWS = (*CONFTEST_VIEWS, *PLAN_VIEWS, *PLAN_ONLY)
LINK_FIELDS = ("refs", "referrers")
ADDRESS_FIELDS = ("address", "module", "module_address")
FIELDS = ("address", "type", "name", "module", "values", "unknown", *LINK_FIELDS)
EXTRA_FIELDS = ("origins", "promised", "provider")  # only for the rules that name them
META_ARGUMENTS = ("count", "for_each", "depends_on", "lifecycle", "provider", "provisioner", "connection")

_ROOTS = ("schema", *SECTIONS, "settings", "context", *VIEWS, *PLAN_WRAPPERS)
# What other tools say of a stack. `message` is from RFS's sample hook.
_ELSEWHERE = ("tfrun", "run", "moved", "import", "removed", "check", "ephemeral", "message")
_UNEVALUATED = ("references", "expression", "count_expression", "for_each_expression", "depends_on")
_SURELY_MISSPELT = 0.8


class Lack(NamedTuple):
    """Something that a rule reads and the input does not have."""

    pattern: Pattern
    reason: str
    matters: bool = True  # false if its absence hides nothing about the stack

    def __str__(self) -> str:
        steps = (
            f".{key}" if isinstance(key, str) else f"[{'_' if key is None else key}]" for key in self.pattern
        )
        return f"reads input{''.join(steps)}, {self.reason}"


def never_supplied(pattern: Pattern) -> Lack | None:
    match pattern:
        case (root, *_) if root is not None and root not in _ROOTS:
            matters = root in _ELSEWHERE or _is_misspelt(str(root))
            return _never(pattern[:1], did_you_mean(str(root), _ROOTS), matters=matters)
        case (None, "contents" | "path" | "kind", *_):
            return _never(
                pattern[:2], "The input is one stack, not a list of files.", matters=pattern[1] == "contents"
            )
        case ("resources" | "data_sources" | "providers", _, str(field), *_) if field in FIELDS:
            return _never(pattern[:3], "Entries are keyed by type, and then by address.")
        case ("resources" | "data_sources" | "providers", _, _, str(field), *_):
            if field not in (*FIELDS, *EXTRA_FIELDS):
                return _never(pattern[:4], did_you_mean(field, FIELDS) or 'Arguments are under "values".')
        case ("resources" | "data_sources" | "providers", _, int(), *_):
            return _never(pattern[:3], "Entries are keyed by address.")
        case ("resource" | "data", _, _, "dynamic", *_) | ("resource" | "data", _, _, _, "dynamic", *_):
            return _never(pattern[: pattern.index("dynamic") + 1], "Such blocks are expanded.", matters=False)
        case ("plan" | "tfplan", str(key), *_):
            return _never(pattern[:2], did_you_mean(key, PLAN_KEYS))
    return None


@lru_cache(maxsize=4096)  # rules have most of their patterns in common
def lacking(pattern: Pattern, *, is_plan: bool) -> Lack | None:
    """What the pattern asks for that the input of a plan, or else of a template, does not have."""
    lack = never_supplied(pattern)
    if lack is None and (length := _beyond_plans(pattern) if is_plan else _beyond_templates(pattern)):
        return Lack(pattern[:length], f"which only a {'template' if is_plan else 'plan'} has.")
    return lack


def _beyond_plans(pattern: Pattern) -> int:
    match pattern:
        case ("locals", *_):
            return 1
        case ("terraform", *rest):
            named = (at for at, key in enumerate(rest[:2]) if isinstance(key, str))
            return next((2 + at for at in named if rest[at] != "required_providers"), 0)
        case ("settings", "backend" | "cloud" | "required_version", *_):
            return 2
        case ("resource" | "data", _, _, *rest):
            return next((4 + at for at, key in enumerate(rest[:2]) if key in META_ARGUMENTS), 0)
    return 0


def _beyond_templates(pattern: Pattern) -> int:
    if pattern[:1] != ("configuration",):
        return int(bool(pattern) and pattern[0] in PLAN_ONLY)
    for position, name in enumerate(pattern):
        is_in_argument = position > 1 and pattern[position - 2] == "expressions"
        is_call = name == "expressions" and pattern[position - 2] == "module_calls"
        if name in _UNEVALUATED or is_call or (is_in_argument and name != "constant_value"):
            return position + 1
    return 0


def _is_misspelt(root: str) -> bool:
    import difflib

    return bool(difflib.get_close_matches(root.lower(), _ROOTS, 1, _SURELY_MISSPELT))


def _never(pattern: Pattern, hint: str | None, *, matters: bool = True) -> Lack:
    return Lack(pattern, f"which the gate never supplies. {hint or ''}".rstrip(), matters)
