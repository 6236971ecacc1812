"""The parts of a plan's JSON, indexed: its module instances and the resources in them."""

import json
import math
import re
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import TypeAlias

from policy_gate.errors import InputError
from policy_gate.limits import active_limits, check_deadline
from policy_gate.model.stack import Json
from policy_gate.source import decode_text
from policy_gate.terraform.provider.names import strings_in, value_at

Key: TypeAlias = str | int | None

HOW_TO_PLAN = "Make one with `terraform plan -out PLANFILE`, then `terraform show -json PLANFILE`."
INDEX = r'\[(\d+|"(?:[^"\\]|\\.)*")\]'

_MODULE_STEP = re.compile(rf"\.?module\.([^.\[]+)(?:{INDEX})?")
_RESOURCE = re.compile(rf"(data\.)?([^.\[]+)\.([^.\[]+)(?:{INDEX})?")
_MEMBER_READ = re.compile(r'(var\.[^.\[]+|module\.[^.\[]+\.[^.\[]+)(?:\.|\[")')
_MOST_KEYS = 10  # of one block, whose count may be huge
_PLAN_KEYS = ("format_version", "resource_changes", "planned_values")


def parse_key(written: str | None) -> Key:
    """The key within the brackets of an address."""
    if written is None or written.isdigit():
        return None if written is None else int(written)
    text = re.sub(r"\\U([0-9a-fA-F]{8})", lambda escape: chr(int(escape[1], 16)), written)
    return str(json.loads(text)).replace("$${", "${").replace("%%{", "%{")


@dataclass(eq=False)
class PlannedModule:
    address: str
    call: Json  # its entry in the caller's `module_calls`
    parent: "PlannedModule | None" = None
    name: str = ""
    key: Key = None
    resources: dict[str, dict[Key, "PlannedResource"]] = field(default_factory=dict)  # by local address
    children: dict[str, dict[Key, "PlannedModule"]] = field(default_factory=dict)

    def declared(self, kind: str) -> Json:
        """The module's `variables`, `outputs` or `module_calls`, by name."""
        return self.call.get("module", {}).get(kind, {})

    @cached_property
    def declared_resources(self) -> dict[str, Json]:
        blocks = map(_restore_identity, self.call.get("module", {}).get("resources", ()))
        return {_local_address(block): block for block in blocks}

    @cached_property
    def objects(self) -> set[str]:
        """The variables and outputs, such as `var.rule`, that the plan shows to be maps or objects."""
        found = {
            f"var.{name}"
            for name, each in self.declared("variables").items()
            if isinstance(each.get("default"), dict) or value_at(each, ("type", 0)) in ("map", "object")
        }
        calls = [{**call, "module": None} for call in self.declared("module_calls").values()]
        texts = strings_in([self.declared("resources"), self.declared("outputs"), calls], ())
        references = (text for path, text in texts if path[-2] == "references")
        return found | {read[1] for text in references if (read := _MEMBER_READ.match(text))}

    def blocks_with_resources(self) -> Iterator[tuple[str, Json, Collection[Key] | None]]:
        """Each resource, and each repeated call that must make one, with its keys if the plan mentions it."""
        for local, block in self.declared_resources.items():
            if block.get("mode") != "data":
                yield local, block, self.resources.get(local)
        for name, call in self.declared("module_calls").items():
            if _repeats(call) and _surely_makes_resource(call):
                yield f"module.{name}", call, self.children.get(name)


@dataclass(eq=False)
class PlannedResource:
    module: PlannedModule
    record: Json  # its entry in `resource_changes` or in a state
    after: dict[str, Json]
    unknown: dict[str, Json]
    sensitive: Json
    is_trimmed: bool = False  # its values were cut from the plan

    @property
    def address(self) -> str:
        return str(self.record["address"])

    @property
    def is_data(self) -> bool:
        return bool(self.record.get("mode") == "data")

    @cached_property
    def block(self) -> Json:
        """Its entry in `configuration`; None if the plan has none."""
        return self.module.declared_resources.get(_local_address(self.record))

    @cached_property
    def holders(self) -> dict[str, set[str]]:
        """For each text among its values, the attributes that hold it."""
        found: dict[str, set[str]] = {}
        for path, text in strings_in(self.after, ()):
            if text:
                found.setdefault(text, set()).add(str(path[0]))
        return found


def _local_address(record: Json) -> str:
    return f"{'data.' * (record.get('mode') == 'data')}{record['type']}.{record['name']}"


def _restore_identity(record: Json, number: int = 0) -> Json:
    """A plan that was trimmed for a test often keeps either a resource's address or its parts."""
    if "address" not in record:
        local = _local_address({"name": f"unnamed_{number}", **record})
        index = f"[{json.dumps(record['index'])}]" if "index" in record else ""
        record["address"] = f"{record.get('module_address', '')}.{local}{index}".lstrip(".")
    if not record.keys() >= {"mode", "type", "name"}:
        address = record["address"]
        parts = _RESOURCE.match(address[len(_module_of(address)) :].lstrip("."))
        if parts is None:
            raise ValueError(address)
        record.setdefault("mode", "data" if parts[1] else "managed")
        record.setdefault("type", parts[2])
        record.setdefault("name", parts[3])
        if parts[4]:
            record.setdefault("index", parse_key(parts[4]))
    return record


class PlanDocument:
    def __init__(self, data: bytes, shown: str) -> None:
        self.raw = _load(data, shown)
        _refuse_unusable(self.raw, shown)
        self.configuration = self.raw.get("configuration") or {}
        self.root = PlannedModule("", {"module": self.configuration.get("root_module", {})})
        self.modules = {"": self.root}
        self.resources: dict[str, PlannedResource] = {}
        self._leaving: set[str] = set()  # the addresses that are deleted or forgotten
        self._add_changes(shown)
        self._add_settled("planned_values", self.raw.get("planned_values") or {})
        self._add_settled("prior_state", (self.raw.get("prior_state") or {}).get("values") or {})
        self._add_single_modules()

    def left_out(self) -> list[str]:
        """What the configuration or the state has, and the plan never mentions.

        A plan keeps no `count` or `for_each` but a constant, so a block with another may rightly have no
        instance. It is named only if the plan surely leaves out something else.
        """
        sure, doubtful = [], []
        moved = {record.get("previous_address") for record in self.raw.get("resource_changes") or ()}
        mentioned = self.resources.keys() | self._leaving | moved
        for module in self.modules.values():
            check_deadline()
            for local, block, present in module.blocks_with_resources():
                address, keys = f"{module.address}.{local}".lstrip("."), _declared_keys(block)
                if keys is None:
                    doubtful += [] if present is not None else [address]
                elif present is None:
                    sure += [address] if keys else []
                elif present and _repeats(block):
                    missing = (key for key in keys if key not in present)
                    sure += [
                        f"{address}[{json.dumps(key, ensure_ascii=False)}]"
                        for key in islice(missing, _MOST_KEYS)
                    ]
        named = set(sure)
        for _, record in state_records((self.raw.get("prior_state") or {}).get("values") or {}):
            address = record["address"]
            is_named = address in named or address.rpartition("[")[0] in named
            if record["mode"] != "data" and address not in mentioned and not is_named:
                sure.append(address)
        named = {address.rpartition("[")[0] for address in sure}
        return sure and sure + [f"perhaps {address}" for address in doubtful if address not in named]

    def _add_changes(self, shown: str) -> None:
        for number, record in enumerate(self.raw.get("resource_changes") or ()):
            check_deadline()
            change = _restore_identity(record, number)["change"]
            module = self._module(record.get("module_address") or _module_of(record["address"]))
            if "deposed" in record or set(change.get("actions") or ["create"]) <= {"delete", "forget"}:
                module.resources.setdefault(_local_address(record), {})
                if "deposed" not in record:
                    self._leaving.add(record["address"])
                continue
            if record["address"] in self.resources:
                raise InputError(f"The plan changes {record['address']} twice", HOW_TO_PLAN, shown)
            unknown = change.get("after_unknown") or {}
            after, sensitive = change.get("after"), change.get("after_sensitive")
            self._add(PlannedResource(module, record, after or {}, unknown, sensitive, after is None))

    def _add_settled(self, part: str, values: Json) -> None:
        """What has no change of its own: above all, the data sources that were read while planning."""
        for module_address, record in state_records(values):
            address, is_data = record["address"], record.get("mode") == "data"
            if address in self.resources or address in self._leaving:
                continue
            if is_data or part == "planned_values":
                module, after = self._module(module_address), record.get("values") or {}
                resource = PlannedResource(module, record, after, {}, record.get("sensitive_values"))
                if resource.block is not None or not is_data or not self.configuration:
                    self._add(resource)

    def _add(self, resource: PlannedResource) -> None:
        instances = resource.module.resources.setdefault(_local_address(resource.record), {})
        instances[resource.record.get("index")] = self.resources[resource.address] = resource

    def _add_single_modules(self) -> None:
        """A module that holds no resource shows only in the configuration."""
        pending = list(self.modules.values())
        while pending:
            check_deadline()
            module = pending.pop()
            for name, call in module.declared("module_calls").items():
                if name not in module.children and not _repeats(call):
                    pending.append(self._module(f"{module.address}.module.{name}".lstrip(".")))

    def _module(self, address: str) -> PlannedModule:
        if address in self.modules:
            return self.modules[address]
        module = self.root
        for depth, step in enumerate(_MODULE_STEP.finditer(address), start=1):
            active_limits().check("module_depth", depth, "The depth of the plan's modules")
            name, key, prefix = step[1], parse_key(step[2]), address[: step.end()]
            if prefix not in self.modules:
                call = module.declared("module_calls").get(name, {})
                self.modules[prefix] = PlannedModule(prefix, call, module, name, key)
                module.children.setdefault(name, {})[key] = self.modules[prefix]
            module = self.modules[prefix]
        return module


def _module_of(address: str) -> str:
    end = 0
    while step := _MODULE_STEP.match(address, end):
        end = step.end()
    return address[:end]


def _repeats(block: Json) -> bool:
    return "count_expression" in block or "for_each_expression" in block


def _declared_keys(block: Json) -> Collection[Key] | None:
    """The keys of a block's instances. None if the plan does not tell them."""
    if not _repeats(block):
        return [None]
    count = block.get("count_expression", {}).get("constant_value")
    if str(count).isdecimal():
        return range(min(int(count), sys.maxsize))
    items = block.get("for_each_expression", {}).get("constant_value")
    return items if isinstance(items, dict) else None


def _surely_makes_resource(call: Json) -> bool:
    module = call.get("module", {})
    return any(
        block.get("mode") != "data" and _declared_keys(block) for block in module.get("resources", ())
    ) or any(
        _declared_keys(inner) and _surely_makes_resource(inner)
        for inner in module.get("module_calls", {}).values()
    )


def state_records(values: Json) -> Iterator[tuple[str, Json]]:
    """Each resource of a state, with its module's address."""
    pending = [values.get("root_module") or {}]
    while pending:
        state = pending.pop()
        pending += reversed(state.get("child_modules") or ())
        for number, record in enumerate(state.get("resources") or ()):
            yield state.get("address", ""), _restore_identity(record, number)


def _load(data: bytes, shown: str) -> Json:
    try:
        return json.loads(decode_text(data, shown), parse_constant=_finite, parse_float=_finite)
    except json.JSONDecodeError as error:
        raise InputError(
            f"The plan is not valid JSON: {error.msg}", HOW_TO_PLAN, shown, error.lineno
        ) from None
    except ValueError:
        raise InputError("The plan holds a number that is out of range", file=shown) from None
    except RecursionError:
        raise active_limits().exceeded("nesting", "The depth of the plan's JSON", shown) from None


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _refuse_unusable(raw: Json, shown: str) -> None:
    """Each of these would otherwise pass with less checked than will be deployed."""
    if not isinstance(raw, dict) or raw.keys().isdisjoint(_PLAN_KEYS):
        raise InputError("This JSON file is not a plan", HOW_TO_PLAN, shown)
    if not str(raw.get("format_version", "1.0")).startswith(("0.", "1.")):
        raise InputError("The plan's format_version is not one that this release can read", file=shown)
    if raw.get("errored"):
        raise InputError("Planning failed, so the plan is partial", "Mend the errors and plan again.", shown)
    if raw.get("complete") is False or raw.get("deferred_changes"):
        hint = "Plan without -target or deferred changes, or check the template."
        raise InputError("The plan is incomplete: it leaves some resources for later", hint, shown)
    if "planned_values" not in raw and "resource_changes" not in raw:
        what = "provider schemas" if "provider_schemas" in raw else "a state"
        raise InputError(f"This file holds {what}, not a plan", HOW_TO_PLAN, shown)
