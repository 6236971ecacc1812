"""Stacks written as Python data, and rules run on them by the real OPA, many to a process."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from policy_gate.model.policy import Hit
from policy_gate.model.stack import MASK, Entity, Hole, Link, Stack
from policy_gate.rego.compile.parse import parse_modules
from policy_gate.rego.input.dialect import dialects_of
from policy_gate.rego.input.document import build_input, group_rules
from policy_gate.rego.judge.decide import decide
from policy_gate.rego.program.resolve import resolve
from policy_gate.rego.reads.analysis import analyse
from policy_gate.values.marks import Cause
from tests.support.programs import REPOSITORY, program

CONTEXT = {
    "stack": ".",
    "region": None,
    "target": None,
    "workspace": "default",
    "parameters": {"tags": ["env"]},
}
CAUSES = frozenset({Cause("variable", "var.x")})


class Unknown(NamedTuple):
    is_set: bool = False


class IdOf(NamedTuple):
    address: str


class Origins:
    """What is unknown or in `given` comes from the deployment."""

    def __init__(self, entities):
        self.entities = entities
        self.given = set()
        self.asked = []

    def origin(self, address, path):
        self.asked.append((address, path))
        value = self.entities[address].values
        for key in path:
            value = value.get(key) if isinstance(value, dict) else value[key]
        return "deployment" if value is None or (address, path) in self.given else "template"


class Hunter2:
    def mask(self, text):
        return text.replace("hunter2", MASK)


def stack_from(resources, *, stand_ins=(), others=()):
    """`resources` is {"type.name": values}, where a value may be `Unknown` or `IdOf`."""
    entities = {}
    for address, values in resources.items():
        type, name = address.split(".")
        entity = entities[address] = Entity("resources", address, type, name.partition("[")[0], "", {}, [])
        entity.read_only = frozenset({"id"})
        entity.stand_in = CAUSES if address in stand_ins else frozenset()
        entity.values = _export(entity, values, ())
    for entity in entities.values():
        for attribute, links in entity.refs.items():
            for link in links:
                if link.address in entities:
                    entities[link.address].referrers.append(
                        Link("resources", entity.type, entity.address, attribute)
                    )
    entities |= {entity.address: entity for entity in others}
    return Stack(entities, Origins(entities), Hunter2())


def _export(entity, value, path):
    if isinstance(value, Unknown):
        entity.holes.append(Hole(path, CAUSES, value.is_set))
    elif isinstance(value, IdOf):
        entity.holes.append(Hole(path, frozenset({Cause("computed", f"{value.address}.id")}), True, True))
        link = Link("resources", value.address.split(".")[0], value.address, "id")
        entity.refs.setdefault(".".join(key for key in path if isinstance(key, str)), []).append(link)
    elif isinstance(value, dict):
        items = {key: _export(entity, item, (*path, key)) for key, item in value.items()}
        return {key: item for key, item in items.items() if item is not None}
    elif isinstance(value, list):
        return [_export(entity, item, (*path, index)) for index, item in enumerate(value)]
    else:
        return value
    return None


class Rules:
    """Rules given as {name: Rego without a package}. Each defines `deny`, and may use `tf`."""

    def __init__(self, texts, data=None):
        self.data = data or {}
        self.files = {
            f"{name}.rego": f"package cases.{name}\nimport data.gate.tf\n{text}"
            for name, text in texts.items()
        }
        self.files["tf.rego"] = (REPOSITORY / "policies/lib/tf.rego").read_text()
        modules = parse_modules(program("opa"), self.files)
        resolve(modules)
        self.reads = analyse(modules, {name: [("cases", name, "deny")] for name in texts}, self.data)

    def evaluate(self, questions):
        """For each (rule names, document), the `deny` of each rule."""
        query = """[found |
            some [names, document] in input
            found := [deny | some name in names; deny := data.cases[name].deny with input as document]
        ]"""
        with tempfile.TemporaryDirectory() as folder:
            for name, text in {**self.files, "data.json": json.dumps(self.data)}.items():
                Path(folder, name).write_text(text)
            command = [program("opa"), "eval", "--format=raw", "--stdin-input", "--data=.", query]
            done = subprocess.run(
                command, cwd=folder, input=json.dumps(questions), capture_output=True, text=True
            )
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    def check(self, cases):
        """For each (rule name, stack): the input, what OPA returned, and the final hits."""
        inputs = [  # the last dialect has the fewest nulls, and the whole input has none
            build_input(stack, CONTEXT, {name: reads}, dialects_of(reads, stack, CONTEXT)[-1])
            for name, stack in cases
            for reads in [self.reads[name]]
        ]
        answers = self.evaluate(
            [([name], given.document) for (name, _), given in zip(cases, inputs, strict=True)]
        )
        outcomes = []
        for (name, stack), given, [raw] in zip(cases, inputs, answers, strict=True):
            hits = judged(given, name, raw)
            assert group_rules(stack, CONTEXT, given.reads) or not hits, f"{name} would have been skipped"
            outcomes.append((given, raw, hits))
        return outcomes


def judged(given, rule, raw):
    hits = decide(given, rule, [_hit(rule, result) for result in raw])
    return [hit for hit in hits if not hit.is_concealed]


def _hit(rule, result):
    if isinstance(result, str):
        return Hit(rule, "fail", result)
    return Hit(rule, "fail", result["message"], result["resource"], tuple(result.get("path", ())))
