"""The JSON and YAML files of a policy set, merged into one document as OPA's loader would."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NoReturn

from policy_gate.errors import GateError, InputError, PolicyError
from policy_gate.model.stack import Json
from policy_gate.rego.compile.yaml_text import load_yaml
from policy_gate.rego.tree import DataPath
from policy_gate.source import decode_text


@dataclass
class DataFiles:
    document: dict[str, Json] = field(default_factory=dict)
    paths: list[DataPath] = field(default_factory=list)  # each file's folders, and a top-level key in it
    problems: list[GateError] = field(default_factory=list)  # they matter only if some rule wants data


def is_data_file(name: str) -> bool:
    return name.endswith((".json", ".yaml", ".yml")) and not (
        name.endswith((".tf.json", ".tfvars.json")) or any(part.startswith(".") for part in name.split("/"))
    )


def read_data_files(files: Mapping[str, bytes]) -> DataFiles:
    data = DataFiles()
    for name in sorted(filter(is_data_file, files)):
        try:
            _add(data, name, _parse(name, decode_text(files[name], name)))
        except (PolicyError, InputError) as problem:
            data.problems.append(problem)
    return data


def _parse(name: str, text: str) -> Json:
    if not name.endswith(".json"):
        return load_yaml(text, name, "the data file", is_data=True)

    def refuse(constant: str) -> NoReturn:
        raise PolicyError(f"Invalid JSON in the data file: {constant} is not a number", None, name)

    try:
        return json.loads(text, parse_constant=refuse)
    except json.JSONDecodeError as error:
        raise PolicyError(f"Invalid JSON in the data file: {error.msg}", None, name, error.lineno) from None


def _add(data: DataFiles, name: str, content: Json) -> None:
    folders = tuple(name.split("/")[:-1])
    if content is None:
        return
    if not folders and not isinstance(content, dict):
        raise PolicyError("A data file at the top of a policy set must hold an object", None, name)
    data.paths += [(*folders, key) for key in content] if isinstance(content, dict) else [folders]
    for folder in reversed(folders):
        content = {folder: content}
    _merge(data.document, content, ("data",), name)


def _merge(target: dict[str, Json], addition: dict[str, Json], path: DataPath, name: str) -> None:
    for key, value in addition.items():
        present = target.setdefault(key, value)
        if present is value:
            continue
        if isinstance(present, dict) and isinstance(value, dict):
            _merge(present, value, (*path, key), name)
        elif present != value:
            raise PolicyError(f"Another data file also defines {'.'.join((*path, key))}", None, name)
