"""The parts that the input has, so that a rule which reads any other is not silent about it."""

from typing import TypeAlias

from policy_gate.errors import did_you_mean

Key: TypeAlias = str | int
Pattern: TypeAlias = tuple[Key | None, ...]  # None stands for any key

LINKED_SECTIONS = ("resources", "data_sources")
TYPED_SECTIONS = (*LINKED_SECTIONS, "providers")
SECTIONS = (*TYPED_SECTIONS, "variables", "outputs", "modules")
CONFTEST_VIEWS = ("resource", "data", "provider", "variable", "module", "output", "terraform")
PLAN_VIEWS = ("resource_changes", "planned_values", "output_changes", "configuration", "format_version")
PLAN_WRAPPERS = ("plan", "tfplan")  # HCP Terraform and Scalr give their policies the plan under these
PLAN_KEYS = (*PLAN_VIEWS, "variables")
VIEWS = (*CONFTEST_VIEWS, *PLAN_VIEWS)
LINK_FIELDS = ("refs", "referrers")
FIELDS = ("address", "type", "name", "module", "values", "unknown", *LINK_FIELDS)
EXTRA_FIELDS = ("origins", "promised", "provider")  # only for the rules that name them

_ROOTS = ("schema", *SECTIONS, "settings", "context", *VIEWS, *PLAN_WRAPPERS)
_META_ARGUMENTS = ("count", "for_each", "depends_on", "lifecycle", "provider", "provisioner", "dynamic")
_UNEVALUATED = (
    "references",
    "expression",
    "provisioners",
    "count_expression",
    "for_each_expression",
    "depends_on",
)


def unsupplied(pattern: Pattern, *, is_whole: bool) -> str | None:
    """A warning, if the input never holds what the pattern asks for."""
    match pattern:
        case (root, *_) if root is not None and root not in _ROOTS:
            return _never(pattern[:1], did_you_mean(str(root), _ROOTS))
        case (None, "contents" | "path" | "kind", *_):
            return _never(pattern[:2], "The input is one stack, not a list of files.")
        case ("resources" | "data_sources" | "providers", _, str(field), *_) if field in FIELDS:
            return _never(pattern[:3], "Entries are keyed by type, and then by address.")
        case ("resources" | "data_sources" | "providers", _, _, str(field), *_):
            if field not in (*FIELDS, *EXTRA_FIELDS):
                return _never(pattern[:4], did_you_mean(field, FIELDS) or 'Arguments are under "values".')
        case ("resources" | "data_sources" | "providers", _, int(), *_):
            return _never(pattern[:3], "Entries are keyed by address.")
        case ("resource" | "data", _, _, str(), *_):
            return _never(pattern[:4], "Each block is in an array, as in conftest: add [_] after its name.")
        case ("resource" | "data", _, _, _, argument, *_) if argument in _META_ARGUMENTS:
            return _never(pattern[:5], "Blocks are evaluated, so they have no meta-arguments.")
        case ("plan" | "tfplan", str(key), *_):
            return _never(pattern[:2], did_you_mean(key, PLAN_KEYS))
        case ("configuration", *_):
            return _unevaluated(pattern, is_whole)
    return None


def _unevaluated(pattern: Pattern, is_whole: bool) -> str | None:
    for position, name in enumerate(pattern):
        is_in_argument = position > 1 and pattern[position - 2] == "expressions"
        is_call = name == "expressions" and pattern[position - 2] == "module_calls"
        if name in _UNEVALUATED or is_call or (is_in_argument and name != "constant_value"):
            return _never(pattern[: position + 1], "Read the evaluated values instead.")
    if is_whole and pattern[1:] in ((), ("root_module",)):
        return "reads all of input.configuration, where arguments have evaluated values and no references."
    return None


def _never(pattern: Pattern, hint: str | None) -> str:
    path = "".join(
        f".{key}" if isinstance(key, str) else f"[{'_' if key is None else key}]" for key in pattern
    )
    return f"reads input{path}, which the gate never supplies. {hint or ''}".rstrip()
