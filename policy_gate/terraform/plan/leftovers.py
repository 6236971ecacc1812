"""The secrets of a plan that no entity holds. Policies that read the plan itself can still quote them."""

from collections.abc import Iterator

from policy_gate.model.stack import AttributePath, Json
from policy_gate.terraform.plan.document import PlanDocument, state_records
from policy_gate.terraform.plan.values import is_block
from policy_gate.terraform.secrets.masking import Secrets, is_secret_name


def hide_leftovers(document: PlanDocument, secrets: Secrets) -> None:
    raw = document.raw
    changes = [record["change"] for record in raw.get("resource_changes") or ()]
    for change in (*changes, *(raw.get("output_changes") or {}).values()):
        if change.get("before") != change.get("after"):
            _hide(change.get("before"), change.get("before_sensitive"), secrets)
    for record in raw.get("resource_drift") or ():
        change = record.get("change") or {}
        for side in ("before", "after"):
            _hide(change.get(side), change.get(f"{side}_sensitive"), secrets)
    state = (raw.get("prior_state") or {}).get("values") or {}
    for _, record in state_records(state):
        if record["address"] not in document.resources:
            _hide(record.get("values"), record.get("sensitive_values"), secrets)
    for name, output in (state.get("outputs") or {}).items():
        _hide({name: output.get("value")}, output.get("sensitive"), secrets)
    for provider in (document.configuration.get("provider_config") or {}).values():
        _hide(_constants(provider.get("expressions") or {}), None, secrets)
    _hide_configured(document.configuration.get("root_module") or {}, {}, secrets)


def _hide_configured(module: Json, arguments: Json, secrets: Secrets) -> None:
    """The configuration also has the blocks and calls that have no instance."""
    for block in module.get("resources") or ():
        for body in (block, *(block.get("provisioners") or ())):
            _hide(_constants(body.get("expressions") or {}), None, secrets)
    for name, declared in (module.get("variables") or {}).items():
        _hide([declared.get("default"), arguments.get(name)], _is_secret(name, declared), secrets)
    for name, declared in (module.get("outputs") or {}).items():
        _hide(_constants(declared.get("expression") or {}), _is_secret(name, declared), secrets)
    for call in (module.get("module_calls") or {}).values():
        secrets.add_address(str(call.get("source")))
        given = {name: _constants(each) for name, each in (call.get("expressions") or {}).items()}
        _hide_configured(call.get("module") or {}, given, secrets)


def _is_secret(name: str, declared: Json) -> bool:
    return bool(declared.get("sensitive")) or is_secret_name(name)


def _constants(written: Json) -> Json:
    if isinstance(written, list):
        return [_constants(each) for each in written]
    if not isinstance(written, dict):
        return None
    if is_block(written):
        return {name: _constants(each) for name, each in written.items()}
    return written.get("constant_value")


def _hide(value: Json, flags: Json, secrets: Secrets) -> None:
    if value is not None:
        secrets.add_among({"held": value}, _flagged(flags, ("held",)))


def _flagged(flags: Json, path: AttributePath) -> Iterator[AttributePath]:
    if flags is True:
        yield path
    elif isinstance(flags, dict | list):
        for step, item in flags.items() if isinstance(flags, dict) else enumerate(flags):
            yield from _flagged(item, (*path, step))
