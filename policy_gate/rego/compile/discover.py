"""Finding the rules and tests of a policy set, by the names that conftest, RFS and OPA give meaning to."""

import copy
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from policy_gate.errors import PolicyError
from policy_gate.model.policy import SEVERITIES, Severity
from policy_gate.rego.compile.metadata import Annotations
from policy_gate.rego.compile.remedies import parameters_in
from policy_gate.rego.program.model import RULE_NAMES_HINT, Entry, Found, RegoTest, RulePart
from policy_gate.rego.tree import (
    DataPath,
    Module,
    Node,
    constant_prefix,
    data_references,
    nodes_in,
    string,
    target_of,
    variable,
)

_RULE_NAME = re.compile(r"(deny|violation|warn)(?:_(\w+))?")
_NEAR_MISS = re.compile(
    r"den(y|ie)|violat|warn|hook_?result|(allow|dney|deyn|wran|voilation)$", re.IGNORECASE
)
_HOOK = ("policy", "hook_result")
_TEST_PREFIXES = ("test_", "todo_test_")


@dataclass
class Discovery:
    rules: list[Found] = field(default_factory=list)
    tests: list[RegoTest] = field(default_factory=list)
    copies: list[Module] = field(default_factory=list)  # single definitions, under paths of their own
    warnings: list[PolicyError] = field(default_factory=list)

    def set_apart(self, module: Module, rule: Node) -> DataPath:
        """A path at which this one definition can be asked for."""
        apart = Module(module.file, (f"#{len(self.copies)}",), module.row, [], [copy.deepcopy(rule)])
        self.copies.append(apart)
        return apart.path_of(rule)


class _Definition(NamedTuple):
    module: Module
    rule: Node
    path: DataPath  # up to the name that makes it a rule
    fields: dict[str, Any]
    id_is_packages: bool

    @property
    def severity(self) -> Severity:
        severity: Severity = self.fields.get("severity", "high")
        return severity

    @property
    def requires(self) -> Sequence[str]:
        return tuple(self.fields.get("requires", ()))


def is_test(rule: Node) -> bool:
    first, *steps = rule["head"]["ref"]
    if "args" in rule["head"] or _RULE_NAME.fullmatch(first["value"]):
        return False
    return any(name.startswith(_TEST_PREFIXES) for name in (first["value"], *constant_prefix(steps)))


def discover(modules: Sequence[Module], annotations: Annotations) -> Discovery:
    discovery = Discovery()
    policies = [module for module in modules if not module.is_test]
    documents = {module.path_of(rule) for module in policies for rule in module.rules}
    by_package: dict[DataPath, list[_Definition]] = defaultdict(list)
    for module in policies:
        for rule in module.rules:
            if path := _rule_path(module, rule):
                by_package[path[:-1]].append(_describe(module, rule, path, annotations))
    helpers = _helpers_among([each for definitions in by_package.values() for each in definitions])
    for package, candidates in by_package.items():
        definitions = [each for each in candidates if each.path not in helpers]
        discovery.warnings += _reached_by_anothers_metadata(definitions, annotations)
        exception = (*package, "exception")
        discovery.rules += _rules_of(definitions, exception if exception in documents else None, discovery)
    discovery.warnings += _near_misses(policies)
    discovery.warnings += _rules_among_tests(modules)
    discovery.tests += _tests(modules, discovery)
    return discovery


def _rule_path(module: Module, rule: Node) -> DataPath | None:
    if "args" in rule["head"] or is_test(rule):
        return None
    path = module.path_of(rule)
    for length in range(len(module.package) + 1, len(path) + 1):
        if path[:length] == _HOOK or _RULE_NAME.fullmatch(path[length - 1]):
            return path[:length]
    return None


def _helpers_among(definitions: list[_Definition]) -> set[DataPath]:
    """Such as `warn_days := 30` or `deny_all if ...`: no set of findings, and used by a rule that is one."""
    plain = {each.path for each in definitions if each.path != _HOOK and "_" in each.path[-1]}
    for each in definitions:
        head = each.rule["head"]
        if len(head["ref"]) > 1 or head.get("value", {}).get("type") not in ("boolean", "number"):
            plain.discard(each.path)
    users = [each.rule for each in definitions if each.path not in plain] if plain else []
    return plain.intersection(map(target_of, data_references(users)))


def _describe(module: Module, rule: Node, path: DataPath, annotations: Annotations) -> _Definition:
    fields: dict[str, Any] = {}
    id_is_packages = True
    for annotation in reversed(annotations.chain(module, rule)):
        scope = annotation.written["scope"]
        above = scope == "subpackages" and annotation.path != module.package
        fields.update(
            (key, value) for key, value in annotation.fields.items() if not (above and key in ("id", "title"))
        )
        id_is_packages &= not ("id" in annotation.fields and scope in ("rule", "document"))
    return _Definition(module, rule, path, fields, id_is_packages)


def _rules_of(
    definitions: list[_Definition], exception: DataPath | None, found: Discovery
) -> Iterator[Found]:
    """The rules of one package. Definitions that arrive at the same id make one rule."""
    names = {definition.path[-1] for definition in definitions if definition.id_is_packages}
    groups: dict[tuple[str, str], list[_Definition]] = defaultdict(list)
    variants: dict[DataPath, set[object]] = defaultdict(set)
    for definition in definitions:
        rule_id, name = _id_of(definition, names), definition.path[-1]
        groups[rule_id, "deny" if name == "violation" else name].append(definition)
        variants[definition.path].add((rule_id, definition.severity, *definition.requires))
    indivisible = {each.path for each in definitions if not _adds_findings(each)}
    for (rule_id, name), group in groups.items():
        fields = _rule_fields(rule_id, group)
        parts = []
        for each in group:
            path, severity = each.path, each.severity
            needs = [parameter for parameter in each.requires if parameter not in fields["requires"]]
            if path in indivisible:
                severity = _gravest([other for other in group if other.path == path])
            elif needs or len(variants[path]) > 1:
                path = found.set_apart(each.module, _only_with(needs, each.rule))
                path = path[: 1 + len(each.path) - len(each.module.package)]
            part = RulePart(path, None if severity == fields.get("severity", "high") else severity)
            if part not in parts:
                parts.append(part)
        if group[0].path == _HOOK:
            entry = Entry("hook", parts)
        else:
            entry = Entry("findings", parts, exception, name.partition("_")[2])
        yield Found(fields, "id" in group[0].fields, entry)


def _adds_findings(definition: _Definition) -> bool:
    """As `deny contains msg` and `deny[msg] if` do. Such a body means the same without the others."""
    head = definition.rule["head"]
    is_keyed = len(definition.module.package) + len(head["ref"]) > len(definition.path)
    return "value" not in head or (is_keyed and head["value"]["value"] is True and definition.path != _HOOK)


def _gravest(definitions: list[_Definition]) -> Severity:
    """Of bodies that make one value together, so that we cannot tell which of them gave a finding."""
    stated = (
        each.severity for each in definitions if "severity" in each.fields or not each.rule.get("default")
    )
    return max(stated, key=SEVERITIES.index, default="high")


def _only_with(parameters: Sequence[str], rule: Node) -> Node:
    """The definition, made to hold only if the parameters are set."""
    is_set = {"type": "ref", "value": [variable("type_name")]}
    places = ([variable("input"), *map(string, ("context", "parameters", name))] for name in parameters)
    tests = [{"terms": [is_set, {"type": "ref", "value": place}]} for place in places]
    return {**rule, "body": [*tests, *rule["body"]]}


def _id_of(definition: _Definition, names: set[str]) -> str:
    """`names` are the package's rules that take their id from it."""
    *package, name = definition.path
    if not definition.id_is_packages:
        return str(definition.fields["id"])
    if len(package) > 1 and package[0] == "rules":
        del package[0]
    base = str(definition.fields.get("id") or ".".join(package))
    is_alone = len(names) == 1 and (name == "warn" or "id" in definition.fields)
    return base if name in ("deny", "violation") or is_alone else f"{base}.{name}"


def _rule_fields(rule_id: str, group: list[_Definition]) -> dict[str, Any]:
    first = next((each for each in group if not each.rule.get("default")), group[0])
    file = PurePosixPath(first.module.file)
    folder = file.parent.parent if file.parent.name == file.stem else file.parent
    fields: dict[str, Any] = {"title": rule_id, "service": folder.name}
    for each in reversed(group):
        fields.update(each.fields)
    # What one body says must not switch off another, or let it be waived.
    fields["requires"] = [name for name in first.requires if all(name in each.requires for each in group)]
    fields["waivable"] = all(each.fields.get("waivable", True) for each in group)
    taken = (name for each in group for name in (*each.requires, *each.fields.get("parameters", ())))
    parameters = list(dict.fromkeys(taken))
    for name in parameters_in(fields.get("remedies")):
        if name not in parameters:
            message = f'The remedy of {rule_id} uses the parameter "{name}", which the rule does not take'
            raise PolicyError(message, "List it under parameters.", first.module.file, first.rule["row"])
    return {
        **fields,
        "id": rule_id,
        "parameters": parameters,
        "advisory": first.path[-1].startswith("warn"),
        "file": first.module.file,
        "line": first.rule["row"],
    }


def _reached_by_anothers_metadata(
    definitions: list[_Definition], annotations: Annotations
) -> Iterator[PolicyError]:
    """A comment above `package` is for all its files, though its author may have meant the rule below it."""
    by_file = {each.module.file: each for each in reversed(definitions)}
    for file, each in sorted(by_file.items()) if len(by_file) > 1 else ():
        chain = annotations.chain(each.module, each.rule)
        for key in ("requires", "severity"):
            source = next((one.file for one in chain if one.fields.get(key)), file)
            is_weaker = key == "requires" or each.severity in ("low", "medium")
            if is_weaker and source != file and source in by_file:
                message = (
                    f'This rule takes its "{key}" from the METADATA in {source}, which is for the package'
                )
                hint = "If that is meant for one rule, move it to just above that rule."
                yield PolicyError(message, hint, file, each.rule["row"])


def _near_misses(modules: Sequence[Module]) -> Iterator[PolicyError]:
    """Rules that nothing uses, under a name that was probably meant to be checked."""
    suspects = {
        module.path_of(rule): (module, rule)
        for module in modules
        for rule in reversed(module.rules)
        if _looks_like_rule(rule) and not _rule_path(module, rule)
    }
    if not suspects:
        return
    used = {target_of(reference) for module in modules for reference in data_references(module.rules)}
    for path, (module, rule) in suspects.items():
        if not any(target[: len(path)] == path for target in used):
            what = (
                "is a function, so it" if "args" in rule["head"] else "is not a name that is checked, so it"
            )
            yield PolicyError(
                f"{'.'.join(path)} {what} never runs", RULE_NAMES_HINT, module.file, rule["row"]
            )


def _looks_like_rule(rule: Node) -> bool:
    """A `deny` may also lie below a variable, as in `rules[name].deny`."""
    first, *steps = rule["head"]["ref"]
    names = (step["value"] for step in steps if step["type"] == "string")
    return bool(_NEAR_MISS.match(first["value"])) or (
        not is_test(rule) and any(map(_RULE_NAME.fullmatch, names))
    )


def _rules_among_tests(modules: Sequence[Module]) -> Iterator[PolicyError]:
    for module in modules:
        rules = (rule for rule in module.rules if module.is_test and _rule_path(module, rule))
        if rule := next(rules, None):
            message = f"{'.'.join(module.path_of(rule))} is in a test file, so it never runs"
            yield PolicyError(
                message, "Give the file a name that does not end in _test.rego.", module.file, rule["row"]
            )


def _tests(modules: Sequence[Module], found: Discovery) -> Iterator[RegoTest]:
    """As in `opa test`, each definition is a test of its own."""
    seen: Counter[str] = Counter()
    for module in modules:
        for rule in module.rules:
            if not is_test(rule) or rule.get("default"):
                continue
            path = module.path_of(rule)
            parts = [RulePart(found.set_apart(module, rule))]
            if cases := _cases_of(rule):
                parts.append(RulePart(found.set_apart(module, cases)))
            entry = Entry("todo" if path[-1].startswith("todo_") else "test", parts)
            name = ".".join(path)
            seen[name] += 1
            yield RegoTest(
                name if seen[name] == 1 else f"{name}#{seen[name]}", module.file, rule["row"], entry
            )


def _cases_of(rule: Node) -> Node | None:
    """For `test_x[case]`, the rule cut short where every case has its name. A failed case just vanishes."""
    unnamed = {step["value"] for step in rule["head"]["ref"][1:] if step["type"] == "var"}
    if not unnamed:
        return None
    body = []
    for expression in rule["body"]:
        body.append(expression)
        terms = expression["terms"]
        if not (isinstance(terms, dict) and terms.get("symbols", [{}])[0].get("type") == "var"):
            unnamed = {name for name in unnamed if variable(name) not in nodes_in(expression)}
        if not unnamed:
            break
    return {**rule, "head": {**rule["head"], "value": {"type": "boolean", "value": True}}, "body": body}
