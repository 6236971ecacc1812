"""The parts that the input has, so that a rule which reads any other is not silent about it."""

from policy_gate.errors import did_you_mean
from policy_gate.rego.reads.readset import Pattern

SECTIONS = ("resources", "data_sources", "providers", "variables", "outputs", "modules")
CONFTEST_VIEWS = ("resource", "data", "provider", "variable", "module", "output", "terraform")
PLAN_VIEWS = ("resource_changes", "planned_values", "output_changes", "configuration", "format_version")
VIEWS = (*CONFTEST_VIEWS, *PLAN_VIEWS)
FIELDS = ("address", "type", "name", "module", "values", "unknown", "refs", "referrers")
EXTRA_FIELDS = ("origins", "promised")  # only for the rules that name them

_ROOTS = ("schema", *SECTIONS, "settings", "context", *VIEWS)
_META_ARGUMENTS = ("count", "for_each", "depends_on", "lifecycle", "provider", "provisioner", "dynamic")
_UNEVALUATED = ("references", "provisioners", "count_expression", "for_each_expression", "depends_on")


def unsupplied(pattern: Pattern) -> str | None:
    """A warning, if the input never holds what the pattern asks for."""
    match pattern:
        case (root, *_) if root is not None and root not in _ROOTS:
            return _never(pattern[:1], did_you_mean(str(root), _ROOTS))
        case ("resources" | "data_sources" | "providers", _, _, str(field), *_):
            if field not in (*FIELDS, *EXTRA_FIELDS):
                return _never(pattern[:4], did_you_mean(field, FIELDS) or 'Arguments are under "values".')
        case ("resources" | "data_sources" | "providers", _, int(), *_):
            return _never(pattern[:3], "Entries are keyed by address.")
        case ("resource" | "data", _, _, str(), *_):
            return _never(pattern[:4], "Each block is in an array, as in conftest: add [_] after its name.")
        case ("resource" | "data", _, _, _, argument, *_) if argument in _META_ARGUMENTS:
            return _never(pattern[:5], "Blocks are evaluated, so they have no meta-arguments.")
        case ("configuration", part, *rest):
            for position, key in enumerate(rest, 3):
                if key in _UNEVALUATED or (
                    key in ("expressions", "expression") and part != "provider_config"
                ):
                    return _never(pattern[:position], "Read the evaluated values instead.")
    return None


def _never(pattern: Pattern, hint: str | None) -> str:
    path = "".join(
        f".{key}" if isinstance(key, str) else f"[{'_' if key is None else key}]" for key in pattern
    )
    return f"reads input{path}, which the gate never supplies. {hint or ''}".rstrip()
