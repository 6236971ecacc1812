"""Evaluate an expression here and in a real plan, and put both answers in one form."""

from fractions import Fraction
from json import loads

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl.evaluate import evaluate
from policy_gate.hcl.native import parse_expression
from policy_gate.hcl.scope import Scope
from policy_gate.inputs.trees import MemoryTree
from policy_gate.model.snapshot import Snapshot
from policy_gate.source import SourceFile
from policy_gate.terraform.functions import Functions
from policy_gate.values.convert import type_of
from policy_gate.values.marks import EPHEMERAL, SENSITIVE, Cause
from policy_gate.values.numbers import format_number
from policy_gate.values.types import ANY, STRING, ListType, MapType, ObjectType, Primitive, SetType, TupleType
from policy_gate.values.value import Marked, Unknown, is_null, unmark
from tests.support.tofu import PRELUDE, plan, true_paths

CAUSES = frozenset({Cause("computed", "terraform_data.x.id")})
LOCALS = """{
  text    = terraform_data.x.id
  any     = jsondecode(terraform_data.x.id)
  number  = tonumber(terraform_data.x.id)
  bool    = tobool(terraform_data.x.id)
  list    = split(",", terraform_data.x.id)
  map     = zipmap([terraform_data.x.id], tolist(["a"]))
  tuple   = regex("(a)(b)", terraform_data.x.id)
  object  = regex("(?P<a>a)(?P<b>b)", terraform_data.x.id)
  no_list = true ? null : tolist(["a"])
  no_map  = true ? null : tomap({ a = "a" })
}"""
SETTINGS = """terraform {
  required_providers {
    terraform = { source = "terraform.io/builtin/terraform" }
  }
}
variable "fleeting" {
  default   = "hunter2"
  ephemeral = true
}
"""


class Evaluator:
    """Expressions can use the locals above, and whatever `names` adds."""

    def __init__(self, files=None, *, snapshot=None, **names):
        self.call = Functions(snapshot or Snapshot("stack", "zip", MemoryTree(files or {}))).call
        resource = {"id": Unknown(CAUSES, STRING, not_null=True)}
        fleeting = Marked("hunter2", frozenset({EPHEMERAL}))
        self.names = {"terraform_data": {"x": resource}, "var": {"fleeting": fleeting}, **names}
        self.names["local"] = self(LOCALS)

    def lookup(self, name):
        return self.names[name]

    def __call__(self, text):
        return evaluate(parse_expression(SourceFile("main.tf", text)), Scope(self, {}))

    def answer(self, text):
        try:
            value = self(text)
        except TemplateError:
            return "error"
        unknown, sensitive = [], []
        answer = {"value": _plain(value, [], unknown, sensitive), "unknown": unknown, "sensitive": sensitive}
        if not unknown:
            answer["type"] = _plain_type(type_of(value))
        return answer


def _plain(marked, path, unknown, sensitive):
    value, marks = unmark(marked)
    if SENSITIVE in marks:
        sensitive.append(path)
        sensitive = []
    if isinstance(value, Unknown):
        unknown.append(path)
        return None
    if isinstance(value, dict):
        items = {name: _plain(value[name], [*path, name], unknown, sensitive) for name in sorted(value)}
        return {name: item for name, item in items.items() if not isinstance(unmark(value[name])[0], Unknown)}
    if isinstance(value, tuple):
        return [_plain(item, [*path, n], unknown, sensitive) for n, item in enumerate(value)]
    if type(value) in (int, Fraction):
        return loads(format_number(value))
    return None if is_null(value) else value


def _plain_type(found):
    if isinstance(found, Primitive):
        return "dynamic" if found is ANY else found.value
    if isinstance(found, TupleType):
        return ["tuple", [_plain_type(element) for element in found.elements]]
    if isinstance(found, ObjectType):
        return ["object", {name: _plain_type(inner) for name, inner in found.attributes.items()}]
    return [{ListType: "list", SetType: "set", MapType: "map"}[type(found)], _plain_type(found.element)]


def _plan(body, files):
    return plan({**files, "main.tf": f"{SETTINGS}{PRELUDE}locals {LOCALS}\n{body}"})


def _planned(expressions, files):
    # `try` would blur a partly unknown value, so it only decides whether the expression is evaluated again.
    items = "".join(f"[for _ in range(try([{text}, 1][1], 0)) : [{text}]],\n" for text in expressions)
    document = _plan(f'resource "terraform_data" "answers" {{\ninput = [\n{items}]\n}}\n', files)
    change = next(item["change"] for item in document["resource_changes"] if item["name"] == "answers")
    answers = [
        {"value": found[0][0], "unknown": [], "sensitive": []} if found else "error"
        for found in change["after"]["input"]
    ]
    for flag in ("unknown", "sensitive"):
        for number, _, _, *path in true_paths(change[f"after_{flag}"].get("input")):
            answers[number][flag].append(path)
    return dict(zip(expressions, answers, strict=True))


def probe(text):
    """Shows the type of an unknown, and whether it can be null."""
    return f'[for v in [null, "", 0, true] : ({text}) == v]'


def ask_tofu(expressions, files):
    """{expression: answer}. Where a result is unknown, more expressions ask what the plan knows of it."""
    answers = _planned(expressions, files)
    unknown = [text for text, answer in answers.items() if answer != "error" and answer["unknown"] == [[]]]
    probes = list(map(probe, unknown))
    answers |= _planned(probes, files) if probes else {}
    known = [text for text, answer in answers.items() if answer != "error" and not answer["unknown"]]
    items = "".join(f"try({text}, null),\n" for text in known)
    document = _plan(f'output "types" {{\nsensitive = true\nvalue = [\n{items}]\n}}\n', files)
    for text, found in zip(known, document["planned_values"]["outputs"]["types"]["type"][1], strict=True):
        answers[text]["type"] = found
    return answers
