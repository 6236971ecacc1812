"""Reads of a key that no such record ever has, as `values` of a plan's change. They can never match."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TypeAlias

from policy_gate.errors import did_you_mean
from policy_gate.rego.reads.readset import Read, Row
from policy_gate.rego.reads.shape import OF_OUTPUTS, OF_VARIABLES, Lack, Pattern, never
from policy_gate.rego.reads.terms import LENSES
from policy_gate.rego.reads.walks import ELSEWHERE

# The key None stands for any name, 0 for any index, and the value None for anything at all.
_Keys: TypeAlias = dict[str | int | None, "_Keys | None"]


def _record(*names: str, **parts: _Keys) -> _Keys:
    return {name: parts.get(name) for name in (*names, *parts)}


_IDENTITY = ("address", "mode", "type", "name", "index", "provider_name")
_ENTITY = ("address", "type", "name", "module", "unknown")
_CHANGE = _record(
    *("actions", "before", "after", "after_unknown", "before_sensitive", "after_sensitive"),
    *("replace_paths", "importing", "generated_config", "before_identity", "after_identity"),
)
_CHANGED = _record(
    *(*_IDENTITY, "module_address", "previous_address", "index_unknown", "deposed", "action_reason"),
    change=_CHANGE,
)
_PLANNED = _record(
    *(*_IDENTITY, "values", "sensitive_values", "schema_version", "depends_on", "tainted", "deposed_key"),
    *("identity", "identity_schema_version"),
)
_MODULE = _record("address", resources={0: _PLANNED})
_MODULE["child_modules"] = {0: _MODULE}
_VALUES = _record(root_module=_MODULE, outputs={None: _record("value", "type", "sensitive", "deprecated")})
_INPUT = _record(
    resource_changes={0: _CHANGED},
    resource_drift={0: _CHANGED},
    output_changes={None: _CHANGE},
    planned_values=_VALUES,
    prior_state=_record("format_version", "terraform_version", "checks", values=_VALUES),
    variables={None: _record(*_ENTITY, *OF_VARIABLES, "nullable", "committed_secret")},
    outputs={None: _record(*_ENTITY, *OF_OUTPUTS)},
    modules={None: _record(*_ENTITY, "source", "version", "arguments")},
    context=_record(
        *("stack", "region", "target", "workspace", "parameters"),
        *("backend_secrets", "connection_secrets", "overridden_secrets", "textless_outputs"),
    ),
)
_HINTS = {
    ("resource_changes", "values"): 'Arguments are under "change.after".',
    ("resource_changes", "after"): 'It is under "change".',
    ("planned_values", "change"): 'Arguments are under "values".',
}


def strays(reads: Iterable[Read], rows: Iterable[Row]) -> Iterator[Lack]:
    """One matters if a body cannot hold without it. A helper, a fallback or a `not` may be ready for less."""
    if any(row.op == "unknown" and row.value == ELSEWHERE for row in rows):
        return  # a walk tries each key on every kind of record
    reads = [read for read in reads if read.pattern]
    # Such a rule may pass both kinds of record through the same bodies.
    is_mixed = {"resource_changes", "planned_values"} <= {read.pattern[0] for read in reads}
    optional = {read.pattern for read in reads if len(read.guards) > 1}
    for read in reads:
        if lack := stray(read.pattern):
            is_needed = len(read.guards) == 1 and lack.pattern not in optional
            yield lack._replace(matters=is_needed and not is_mixed)


@lru_cache(maxsize=4096)
def stray(pattern: Pattern) -> Lack | None:
    keys = _INPUT.get(pattern[0])
    for length, key in enumerate(pattern[1:], 2):
        if keys is None or key in LENSES:
            break
        if None in keys or (0 in keys and not isinstance(key, str)):
            keys = next(iter(keys.values()))
        elif key is None or key in keys:
            keys = keys.get(key)
        else:
            hint = "Go through the list with [_]." if 0 in keys else did_you_mean(str(key), map(str, keys))
            return never(pattern[:length], _HINTS.get((str(pattern[0]), str(key)), hint))
    return None
