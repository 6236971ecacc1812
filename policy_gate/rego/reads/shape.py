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
PLAN_ONLY = (
    *("prior_state", "resource_drift", "relevant_attributes", "terraform_version", "checks"),
    *("timestamp", "errored", "applyable", "complete", "deferred_changes"),
)
PLAN_KEYS = (*PLAN_VIEWS, *PLAN_ONLY, "variables")
VIEWS = (*CONFTEST_VIEWS, *PLAN_VIEWS, *PLAN_ONLY)
LINK_FIELDS = ("refs", "referrers")
ADDRESS_FIELDS = ("address", "module", "module_address")
FIELDS = ("address", "type", "name", "module", "values", "unknown", *LINK_FIELDS)
EXTRA_FIELDS = ("origins", "promised", "provider")  # only for the rules that name them
META_ARGUMENTS = ("count", "for_each", "depends_on", "lifecycle", "provider", "provisioner", "connection")
# How many keys lead to a block in conftest's view.
BLOCK_DEPTHS = {
    **dict.fromkeys(("resource", "data"), 3),
    **dict.fromkeys(("provider", "variable", "module", "output"), 2),
    **dict.fromkeys(("terraform", "locals"), 1),
}

_ROOTS = ("schema", *SECTIONS, "settings", "context", *VIEWS, *PLAN_WRAPPERS)
# What other tools say of a stack. `message` is from RFS's sample hook.
_ELSEWHERE = ("tfrun", "run", "moved", "import", "removed", "check", "ephemeral", "message")
_SURELY_MISSPELT = 0.8

# What a view holds wherever the real thing does, so that its absence can be believed. The key None stands
# for any key or index, and the value None for anything at all.
_Held: TypeAlias = dict[str | None, "_Held | None"]


def _each(*names: str, **parts: _Held | None) -> _Held:
    return {None: {name: parts.get(name) for name in (*names, *parts)}}


_EXPRESSIONS: _Held = {"constant_value": None}
_EXPRESSIONS[None] = _EXPRESSIONS  # a nested block
_MODULE: _Held = {
    "resources": _each(
        *("address", "mode", "type", "name", "provider_config_key"),
        expressions=_EXPRESSIONS,
        provisioners=_each("type", expressions=_EXPRESSIONS),
    ),
    "variables": _each("default", "description", "sensitive"),
    "outputs": _each("description", "sensitive"),
}
_MODULE["module_calls"] = _each("source", "version_constraint", module=_MODULE)
_CONFIGURATION: _Held = {
    "root_module": _MODULE,
    "provider_config": _each(
        "name", "full_name", "alias", "module_address", "version_constraint", expressions=_EXPRESSIONS
    ),
}
OF_VARIABLES = ("default", "description", "sensitive", "ephemeral", "value", "given", "required")
OF_OUTPUTS = ("value", "description", "sensitive", "holds_secret", "secret_sources")
# The arguments of conftest's blocks, for a template and for a plan.
_ARGUMENTS = {
    "variable": ((*OF_VARIABLES, "nullable", "type", "validation", "committed_secret"), OF_VARIABLES),
    "output": (OF_OUTPUTS, OF_OUTPUTS),
    "terraform": (("required_providers", "required_version", "backend", "cloud"), ("required_providers",)),
}
# Where the arguments can have any name, the names that are left out.
_LEFT_OUT = {
    **dict.fromkeys(("resource", "data"), ((), META_ARGUMENTS)),
    "module": (("providers",), ("providers", "count", "for_each", "depends_on")),
    "provider": ((), ("alias", "for_each")),
}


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


def place_of(pattern: Pattern) -> tuple[int, int | None] | None:
    """How many keys lead to one resource, and in modules of what depth if not in all."""
    match pattern:
        case ("resources" | "resource", _, _, *_):
            return 3, None
        case ("resource_changes", _, *_):
            return 2, None
        case ("planned_values" | "configuration", "root_module", *rest):
            steps = 2 if pattern[0] == "planned_values" else 3  # child_modules[i], module_calls[name].module
            depth = 0
            while rest[:1] in (["child_modules"], ["module_calls"]):
                rest, depth = rest[steps:], depth + 1
            if rest[:1] == ["resources"] and rest[1:]:
                return 4 + steps * depth, depth
    return None


def never_supplied(pattern: Pattern) -> Lack | None:
    match pattern:
        case (root, *_) if root is not None and root not in _ROOTS:
            matters = root in _ELSEWHERE or _is_misspelt(str(root))
            return never(pattern[:1], did_you_mean(str(root), _ROOTS), matters=matters)
        case (None, "contents" | "path" | "kind", *_):
            return never(
                pattern[:2], "The input is one stack, not a list of files.", matters=pattern[1] == "contents"
            )
        case ("resources" | "data_sources" | "providers", _, str(field), *_) if field in FIELDS:
            return never(pattern[:3], "Entries are keyed by type, and then by address.")
        case ("resources" | "data_sources" | "providers", _, key, *_) if not _may_be_address(key):
            return never(pattern[:3], "Entries are keyed by address.")
        case ("modules", key, *_) if not _may_be_address(key):
            return never(pattern[:2], "Entries are keyed by address.")
        case ("resources" | "data_sources" | "providers" | "resource" | "data", int(), *_):
            return never(pattern[:2], "Entries are keyed by type.")
        case ("resource" | "data", _, int(), *_):
            return never(pattern[:3], "Blocks are keyed by type, and then by name.")
        case ("resources" | "data_sources" | "providers", _, _, str(field), *_):
            if field not in (*FIELDS, *EXTRA_FIELDS):
                return never(pattern[:4], did_you_mean(field, FIELDS) or 'Arguments are under "values".')
        case ("resource" | "data", _, _, "dynamic", *_) | ("resource" | "data", _, _, _, "dynamic", *_):
            return never(pattern[: pattern.index("dynamic") + 1], "Such blocks are expanded.", matters=False)
        case ("plan" | "tfplan", str(key), *_):
            return never(pattern[:2], did_you_mean(key, PLAN_KEYS))
    return None


def _may_be_address(key: Key | None) -> bool:
    return key is None or "." in str(key)


@lru_cache(maxsize=4096)  # rules have most of their patterns in common
def lacking(pattern: Pattern, *, is_plan: bool) -> Lack | None:
    """What the pattern asks for that the input of a plan, or else of a template, does not have."""
    if lack := never_supplied(pattern):
        return lack
    for_template, for_plan = _beyond_templates(pattern), _beyond_plans(pattern)
    if for_template and for_plan == for_template:
        return never(pattern[:for_template], None)
    if length := for_plan if is_plan else for_template:
        return Lack(pattern[:length], f"which only a {'template' if is_plan else 'plan'} has.")
    is_needed = is_plan and pattern[0] == "configuration"
    return Lack(pattern[:1], "which has been cut from the plan.") if is_needed else None


def _beyond_plans(pattern: Pattern) -> int:
    """How many keys lead to the first one that is not there. 0 if all are."""
    if pattern[0] == "resource" and len(pattern) == 2 and pattern[1] in META_ARGUMENTS:
        return 2  # what a walk of the resources seeks
    return 1 if pattern[0] == "locals" else _beyond_blocks(pattern, is_plan=True)


def _beyond_templates(pattern: Pattern) -> int:
    match pattern:
        case ("configuration", *rest):
            held: _Held | None = _CONFIGURATION
            for length, key in enumerate(rest, 2):
                if held is None or (key is None and None not in held):
                    break
                if key not in held and (None not in held or (held is _EXPRESSIONS and key == "references")):
                    return length
                held = held[key if isinstance(key, str) and key in held else None]
            return 0
        case ("planned_values", "outputs", _, "type", *_):
            return 4
        case ("planned_values", *_, "resources", _, "schema_version"):
            return len(pattern)
    return 1 if pattern[0] in PLAN_ONLY else _beyond_blocks(pattern, is_plan=False)


def _beyond_blocks(pattern: Pattern, *, is_plan: bool) -> int:
    view = "terraform" if pattern[0] == "settings" else str(pattern[0])
    start = BLOCK_DEPTHS.get(view, len(pattern))
    names = ((at, key) for at, key in enumerate(pattern[start : start + 2], start) if isinstance(key, str))
    at, name = next(names, (0, None))
    if name is None or view == "locals":
        return 0
    if view in _ARGUMENTS:
        is_held = name in _ARGUMENTS[view][is_plan]
    else:
        is_held = name not in _LEFT_OUT[view][is_plan]
    return 0 if is_held else at + 1


def _is_misspelt(root: str) -> bool:
    import difflib

    return bool(difflib.get_close_matches(root.lower(), _ROOTS, 1, _SURELY_MISSPELT))


def never(pattern: Pattern, hint: str | None, *, matters: bool = True) -> Lack:
    return Lack(pattern, f"which the gate never supplies. {hint or ''}".rstrip(), matters)
