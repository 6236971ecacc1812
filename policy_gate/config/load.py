"""Merge `policy-gate.toml`, `POLICY_GATE_*` variables and flags, each beating the one before."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_origin

from pydantic import ValidationError

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings, is_framework_file
from policy_gate.config.toml import TomlFile, dotted, explain
from policy_gate.disk import read_named_file
from policy_gate.errors import UsageError
from policy_gate.model.origin import REGION_ID
from policy_gate.model.policy import BUILTIN

CONFIG_NAME = "policy-gate.toml"
PREFIX = "POLICY_GATE_"

_TABLES = {
    "values",
    "rules",
    "parameters",
    "waivers",
    "waiver_policy",
    "modules",
    "stacks",
    "limits",
    "serve",
}
_AS_OPTIONS = {"policies": "POLICY", "frameworks": "FRAMEWORK"}
_PATHS = (
    *("verify_key", "baseline", "root", "provider_schema", "cache_dir", "record_dir"),
    *("opa_ca_file", "opa_client_cert", "opa_client_key"),
)


def load_settings(
    config: Path | None = None, environment: Environment | None = None, **overrides: Any
) -> Settings:
    """The settings that the command line would use. Without `config`, the nearest file is found."""
    environment = environment or Environment.of_process()
    named = config or environment.get(f"{PREFIX}CONFIG")
    path = Path(named) if named else find_config(Path.cwd())
    from_file = parse_config(read_named_file(path, "configuration"), str(path), path.parent) if path else {}
    return merge_settings(from_file, environment, overrides).read_from(path, from_file.get("values"))


def find_config(start: Path) -> Path | None:
    """The file in this folder, or in the nearest one above it within the same repository."""
    folders = [start, *start.parents]
    top = next((index for index, folder in enumerate(folders) if (folder / ".git").exists()), 0)
    candidates = (folder / CONFIG_NAME for folder in folders[: top + 1])
    return next((Path(os.path.relpath(path)) for path in candidates if os.path.lexists(path)), None)


def parse_config(content: bytes, name: str, folder: Path) -> dict[str, Any]:
    """The file's settings, checked, with its relative paths taken from `folder`."""
    file = TomlFile.parse(content, name)
    values = file.values
    if "opa" in values:
        advice = f"Set {PREFIX}OPA instead: a file in a repository must not choose a program to run."
        raise UsageError('"opa" cannot be set here', advice, name, file.line_of(("opa",)))
    try:
        file.validate(Settings)
    except UsageError as error:  # a malformed address under [values] comes without its place
        raise error.replaced(file=name, line=error.line or file.line_of(("values",))) from None
    _anchor_paths(values, folder)
    return values


def merge_settings(
    from_file: Mapping[str, Any], environment: Environment, overrides: Mapping[str, Any]
) -> Settings:
    from_variables = _from_variables(environment)
    given = {name: value for name, value in overrides.items() if value not in (None, ())}
    values = {**from_file, **from_variables, **given}
    for table in ("values", "rules", "serve"):
        if isinstance(given.get(table), Mapping):
            values[table] = {**from_file.get(table, {}), **given[table]}
    if region := given.get("region") or from_variables.get("region"):
        values["stacks"] = [_in_region(stack, region) for stack in from_file.get("stacks", ())]
    values.setdefault("region", _providers_region(environment))
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        place, message, hint = explain(error, Settings)
        by_variable = place[0] in from_variables and place[0] not in given
        name = f"{PREFIX}{place[0]}".upper() if by_variable else dotted(place)
        raise UsageError(f"{name}: {message}", hint) from None


def _providers_region(environment: Environment) -> str | None:
    """OS_REGION_NAME is the provider's older name, but also OpenStack's, whose "RegionOne" is not ours."""
    older = environment.get("OS_REGION_NAME") or ""
    return environment.get("HW_REGION_NAME") or (older if re.fullmatch(REGION_ID, older) else None)


def _from_variables(environment: Environment) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name in Settings.model_fields.keys() - _TABLES:
        is_list = get_origin(Settings.model_fields[name].annotation) is tuple
        aliases = [PREFIX + _AS_OPTIONS[name]] if name in _AS_OPTIONS else []
        if text := environment.get(PREFIX + name.upper(), *aliases):
            values[name] = text.split(",") if is_list else text
    return values


def _in_region(stack: Mapping[str, Any], region: str) -> dict[str, Any]:
    environments = {name: {**each, "region": region} for name, each in stack.get("environments", {}).items()}
    return {**stack, "region": region, "environments": environments}


def _anchor_paths(values: dict[str, Any], folder: Path) -> None:
    def anchored(text: str) -> str:
        return text if "://" in text else os.path.normpath(folder / text)

    def anchor_keys(table: dict[str, Any], *keys: str) -> None:
        for key in table.keys() & keys:
            value = table[key]
            table[key] = [anchored(item) for item in value] if isinstance(value, list) else anchored(value)

    anchor_keys(values, *_PATHS)
    for index, name in enumerate(values.get("frameworks", ())):
        values["frameworks"][index] = anchored(name) if is_framework_file(name) else name
    sources = values.get("modules", {}).get("sources", {})
    anchor_keys(sources, *sources)
    for stack in values.get("stacks", ()):
        for table in (stack, *stack.get("environments", {}).values()):
            anchor_keys(table, "path", "var_files")
    for index, entry in enumerate(values.get("policies", ())):
        policy = values["policies"][index] = {"source": entry} if isinstance(entry, str) else entry
        anchor_keys(policy, "verify_key")
        if policy["source"].partition("#")[0] != BUILTIN:
            anchor_keys(policy, "source")
