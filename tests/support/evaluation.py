"""Evaluate one expression over given names, with no stack around it."""

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl.evaluate import evaluate
from policy_gate.hcl.native import parse_expression
from policy_gate.hcl.scope import Scope
from policy_gate.source import SourceFile
from policy_gate.terraform.functions import Functions
from policy_gate.values.marks import Cause
from policy_gate.values.value import OpenObject, Unknown
from tests.support.stacks import snapshot_of


class Context:
    def lookup(self, name):
        raise TemplateError(f"There is no {name}")

    def call(self, name, arguments):
        return Functions(snapshot_of({})).call(name, arguments)


def parsed(text):
    return parse_expression(SourceFile("main.tf", text))


def value_of(text, **names):
    return evaluate(parsed(text), Scope(Context(), names))


def causes(*subjects):
    return frozenset(Cause("variable", subject) for subject in subjects)


def unknown(subject, *fields, **named_fields):
    return Unknown(causes(subject), *fields, **named_fields)


def resource(**attributes):
    return OpenObject(attributes, unknown, causes("resource"))
