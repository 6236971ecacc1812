"""Evaluate a stack that is given as text."""

from textwrap import dedent

from policy_gate.inputs.trees import MemoryTree
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.variables import GivenVariables
from policy_gate.terraform.provider.facts import ProviderFacts
from policy_gate.terraform.stack import evaluate_stack


def snapshot_of(files, **fields):
    """`files` is {path: text}, or the text of main.tf."""
    files = {"main.tf": files} if isinstance(files, str) else files
    content = {
        path: text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode()
        for path, text in files.items()
    }
    return Snapshot(".", "directory", MemoryTree(content), **fields)


def stack_of(files, *options, environment=None, **settings):
    given = GivenVariables(environment or {}, options)
    return evaluate_stack(snapshot_of(files), given, facts=ProviderFacts(), **settings)


def valid_stack(files, *options, **settings):
    stack = stack_of(files, *options, **settings)
    assert [str(error) for error in stack.errors] == []
    return stack


def inputs_of(stack):
    """Each `terraform_data`, in the form of `tofu.planned_inputs`."""
    return {
        address: {
            "input": entity.values.get("input"),
            "unknown": [list(hole.path[1:]) for hole in entity.holes if hole.path[0] == "input"],
        }
        for address, entity in stack.entities.items()
        if entity.type == "terraform_data"
    }


def comparable(inputs):
    """A form in which a null key equals an absent one, and true differs from 1."""

    def plain(value):
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items() if item is not None}
        if isinstance(value, list):
            return [plain(item) for item in value]
        return ("bool", value) if isinstance(value, bool) else value

    return {
        address: (plain(item["input"]), sorted(map(str, item["unknown"]))) for address, item in inputs.items()
    }
