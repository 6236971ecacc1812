"""METADATA comments: which ones apply to a rule, and what they say about it."""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from policy_gate.errors import PolicyError, did_you_mean
from policy_gate.model.policy import SEVERITIES
from policy_gate.rego.compile.remedies import checked_remedies
from policy_gate.rego.compile.yaml_text import load_yaml
from policy_gate.rego.tree import DataPath, Module, Node, nodes_in, operator_name, string, variable

_CUSTOM_KEYS = {"id", "severity", "fix", "remedy", "service", "requires", "parameters", "waivable"}

_SCOPES = {"package": ("package", "subpackages"), "rule": ("rule", "document")}
_STANDARD_KEYS = (
    *("scope", "title", "description", "custom", "entrypoint"),
    *("authors", "organizations", "related_resources", "schemas"),
)
_ID = re.compile(r"\w[\w.:/-]*")


class MetadataComment(NamedTuple):
    path: DataPath
    written: dict[str, Any]  # with its scope filled in
    fields: dict[str, Any]  # validated, by the names that `Rule` gives them
    file: str


class Annotations:
    """The METADATA of one policy set."""

    def __init__(self, modules: Sequence[Module]) -> None:
        self.warnings: list[PolicyError] = []
        self._by_target: dict[tuple[str, DataPath | int], list[MetadataComment]] = defaultdict(list)
        for module in modules:
            for row, text in _blocks(module):
                self._add(module, row, text)

    def chain(self, module: Module, rule: Node) -> list[MetadataComment]:
        """What applies to one definition of a rule, nearest first."""
        package = module.package
        targets: list[tuple[str, DataPath | int]] = [
            *(("rule", id(rule)), ("document", module.path_of(rule)), ("package", package)),
            *(("subpackages", package[:length]) for length in range(len(package), 0, -1)),
        ]
        return [annotation for target in targets for annotation in self._by_target.get(target, ())]

    def inline_calls(self, module: Module) -> None:
        """Replace `rego.metadata.rule()` and `.chain()` by their answers, as OPA's compiler does."""
        for rule in module.rules:
            for node in nodes_in(rule):
                call = node["value"] if node.get("type") == "call" else node.get("terms")
                name = operator_name(call[0]) if isinstance(call, list) else ""
                if call and name in ("rego.metadata.rule", "rego.metadata.chain"):
                    links = self._links(module, rule)
                    answer = links if name.endswith("chain") else links[0].get("annotations", {})
                    unmarshal = {"type": "ref", "value": [variable("json"), string("unmarshal")]}
                    call[:1] = [unmarshal, string(json.dumps(answer))]

    def _links(self, module: Module, rule: Node) -> list[dict[str, Any]]:
        links: list[dict[str, Any]] = [
            {"path": annotation.path, "annotations": _as_opa_gives_it(annotation.written)}
            for annotation in self.chain(module, rule)
        ]
        if not links or links[0]["annotations"]["scope"] != "rule":
            links.insert(0, {"path": module.path_of(rule)})
        return links

    def _add(self, module: Module, row: int, text: str) -> None:
        written = load_yaml(text, module.file, "METADATA", first_line=row + 1) or {}
        try:
            if not isinstance(written, dict):
                raise ValueError("it must be a YAML mapping")
            rule = _rule_below(module, row)
            scopes = _SCOPES["rule" if rule else "package"]
            scope = written.setdefault("scope", scopes[0])
            if scope not in scopes:
                raise ValueError(f"the scope here must be {' or '.join(scopes)}")
            fields = _fields(written)
        except ValueError as error:
            hint = error.args[1] if len(error.args) > 1 else None
            raise PolicyError(f"Invalid METADATA: {error.args[0]}", hint, module.file, row) from None
        for key in sorted(written.keys() & _CUSTOM_KEYS):
            message = f'"{key}" in METADATA has no effect'
            self.warnings.append(PolicyError(message, "Put it under custom.", module.file, row))
        path = module.path_of(rule) if rule else module.package
        self._by_target[scope, id(rule) if scope == "rule" else path].append(
            MetadataComment(path, written, fields, module.file)
        )


def _blocks(module: Module) -> Iterator[tuple[int, str]]:
    comments = dict(module.comments)
    end = 0
    for row, text in module.comments:
        if row > end and text.strip() == "METADATA":
            end = row
            while end + 1 in comments:
                end += 1
            lines = (comments[line] for line in range(row + 1, end + 1))
            yield row, "\n".join("" if line.lstrip().startswith("regal ignore:") else line for line in lines)


def _rule_below(module: Module, row: int) -> Node | None:
    """The rule that a block describes, or None if it describes the package."""
    if row < module.row:
        return None
    index = bisect_right(module.rules, row, key=lambda rule: rule["row"])
    if index == len(module.rules) or any(
        row < item["row"] < module.rules[index]["row"] for item in module.imports
    ):
        raise ValueError("it must stand just above the package or a rule")
    return module.rules[index]


def _fields(written: dict[str, Any]) -> dict[str, Any]:
    custom = written.get("custom") or {}
    if not isinstance(custom, dict):
        raise ValueError("custom must be a mapping")
    fields: dict[str, Any] = {}
    for source, keys in ((written, ("title", "description")), (custom, ("id", "severity", "fix", "service"))):
        fields.update({key: _text(key, source[key]) for key in keys if source.get(key) is not None})
    for key in ("references", "requires", "parameters"):
        if given := custom.get(key):
            fields[key] = [
                _text(key, item) for item in (given if isinstance(given, list | dict) else [given])
            ]
    if "references" not in fields and (related := _as_opa_gives_it(written).get("related_resources")):
        fields["references"] = [
            str(item["ref"]) for item in related if isinstance(item, dict) and "ref" in item
        ]
    if "remedy" in custom:
        fields["remedies"] = checked_remedies(custom["remedy"])
    if "waivable" in custom:
        if not isinstance(custom["waivable"], bool):
            raise ValueError("waivable must be true or false")
        fields["waivable"] = custom["waivable"]
    if "id" in fields and not _ID.fullmatch(fields["id"]):
        raise ValueError("an id holds only letters, digits and _ . : / -")
    if "severity" in fields:
        severity = fields["severity"] = fields["severity"].lower()
        if severity not in SEVERITIES:
            raise ValueError(
                f'the severity "{severity}" is not one of {", ".join(SEVERITIES)}',
                did_you_mean(severity, SEVERITIES),
            )
    return fields


def _text(key: str, value: Any) -> str:
    if isinstance(value, dict | list):
        raise ValueError(f"{key} must be text")
    return str(value).strip()


def _as_opa_gives_it(written: dict[str, Any]) -> dict[str, Any]:
    annotation = {key: written[key] for key in _STANDARD_KEYS if written.get(key)}
    for key, expand in (("related_resources", lambda text: {"ref": text}), ("authors", _author)):
        if key in annotation:
            items = annotation[key] if isinstance(annotation[key], list) else [annotation[key]]
            annotation[key] = [expand(item) if isinstance(item, str) else item for item in items]
    return annotation


def _author(text: str) -> dict[str, str]:
    name, _, email = text.partition("<")
    return {key: value for key, value in (("name", name.strip()), ("email", email.strip("> "))) if value}
