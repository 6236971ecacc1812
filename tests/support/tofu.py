"""Ask the real OpenTofu. `terraform_data` is built in, so a plan needs no provider and no network."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from tests.support.programs import program

PRELUDE = 'resource "terraform_data" "x" {\n  input = "x"\n}\n'  # its `id` and `output` are unknown
ERROR = {"input": "error", "unknown": []}


class RefusedError(Exception):
    """OpenTofu refused the stack; the text is what it said."""


def run(folder, *arguments, variables=None):
    environment = {"TF_CLI_CONFIG_FILE": os.devnull, "CHECKPOINT_DISABLE": "1", "HOME": str(folder)}
    done = subprocess.run(
        [program("tofu"), *arguments],
        cwd=folder,
        env={**environment, "TF_CLI_ARGS": "-no-color", **(variables or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    if done.returncode:
        raise RefusedError(done.stderr)
    return done.stdout


def plan(files, *arguments, variables=None):
    """The JSON plan of {path: text}. Arguments go to `tofu plan`, and variables to its environment."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        if any("/" in name for name in files):
            run(folder, "get", variables=variables)
        run(folder, "plan", "-input=false", "-out=.plan", *arguments, variables=variables)
        return json.loads(run(folder, "show", "-json", ".plan"))


def true_paths(tree, path=()):
    """The paths that a plan's `after_unknown` or `after_sensitive` flags."""
    if tree is True:
        return [list(path)]
    children = tree.items() if isinstance(tree, dict) else enumerate(tree) if isinstance(tree, list) else ()
    return [found for key, child in children for found in true_paths(child, (*path, key))]


def planned_inputs(document):
    """{address: {"input": value, "unknown": paths}} for each `terraform_data` of a plan."""
    return {
        item["address"]: {
            "input": item["change"]["after"].get("input"),
            "unknown": true_paths(item["change"]["after_unknown"].get("input")),
        }
        for item in document.get("resource_changes", [])
    }


def ask_expressions(expressions, prelude=PRELUDE):
    """What each expression plans to: {"input": {"v": value}, "unknown": paths}, or ERROR if it fails.

    Paths start with "v". The answer is None where even `try` does not get the stack planned.
    """
    if not expressions:
        return []
    # `try` would blur a partly unknown value, so it only decides whether the expression is evaluated again.
    items = "".join(
        f"    [for _ in range(try([({text}), 1][1], 0)) : {{ v = ({text}) }}],\n" for text in expressions
    )
    source = f'{prelude}resource "terraform_data" "answers" {{\n  input = [\n{items}  ]\n}}\n'
    try:
        answers = planned_inputs(plan({"main.tf": source}))["terraform_data.answers"]
    except RefusedError:
        if len(expressions) == 1:
            return [None]
        half = len(expressions) // 2
        return ask_expressions(expressions[:half], prelude) + ask_expressions(expressions[half:], prelude)
    unknown = [[] for _ in expressions]
    for number, _, *path in answers["unknown"]:
        unknown[number].append(path)
    return [
        {"input": found[0], "unknown": paths} if found else ERROR
        for found, paths in zip(answers["input"], unknown, strict=True)
    ]
