"""Seeded texts, read by us and by the real OpenTofu."""

import contextlib
import random
import re

import pytest

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl.evaluate import evaluate
from policy_gate.hcl.native import parse_body, parse_expression, parse_template
from policy_gate.hcl.scope import Scope
from policy_gate.source import SourceFile
from tests.support import tofu
from tests.support.trees import damaged, random_source

pytestmark = pytest.mark.tofu

TEXT = [
    *(
        "a",
        "b ",
        " ",
        "  ",
        "    ",
        "\t",
        "\u3000",
        "\n",
        "\n",
        "\n  ",
        "\n    ",
        "\r\n",
        "e\u0301",
        "\\n",
        "\\\\",
    ),
    *("$ ", "% ", "$$ ", "$\n", "%\n", "$${", "%%{", "$$${", "$${~", "}", "~", "Z ", "$a", "%%a", "$%a"),
    *('${"v"}', '${~"v"}', '${"v"~}', '${~ " v " ~}', "${1\n}", '${""}'),
]


def random_template(chance, depth=2):
    def sequence(words):
        return f"%{{{chance.choice(['', '~'])} {words} {chance.choice(['', '~'])}}}"

    parts = chance.choices(TEXT, k=chance.randrange(7))
    if depth and chance.random() < 0.4:
        inner = random_template(chance, depth - 1)
        directive = chance.choice(
            [
                sequence("if true") + inner + sequence("endif"),
                sequence("if false") + " n " + sequence("else") + inner + sequence("endif"),
                sequence("for i in [1, 2]") + inner + sequence("endfor"),
            ]
        )
        parts.insert(chance.randrange(len(parts) + 1), directive)
    return "".join(parts)


def is_refused(text):
    with contextlib.suppress(TemplateError):
        parse_body(SourceFile("main.tf", text))
        return False
    return True


def test_we_refuse_exactly_the_files_that_tofu_refuses(tmp_path):
    chance = random.Random(7)
    whole = [text for _ in range(900) if len(text := random_source(chance)) < 160]
    texts = [*whole, *(damaged(chance, text) for text in whole * 2)]
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.tf").write_bytes(text.encode())
    refused = set()
    try:
        tofu.run(tmp_path, "fmt", "-write=false", "-list=false")
    except tofu.RefusedError as error:
        refused = {int(number) for number in re.findall(r"on (\d+)\.tf", str(error))}

    assert len(texts) / 4 < len(refused) < len(texts) * 3 / 4
    assert [text for number, text in enumerate(texts) if is_refused(text) != (number in refused)] == []


def test_strings_heredocs_and_template_files_have_tofus_values():
    chance = random.Random(11)
    expressions, files = [], {}
    for number in range(400):
        quoted = random_template(chance).replace("\r", "\\r").replace("\n", "\\n").replace("1\\n}", "1\n}")
        expressions.append(f'"{quoted}"')
        expressions += [f"<<{flush}END\n  {random_template(chance)}\n  END\n" for flush in ("", "-")]
        files[f"{number}.tftpl"] = random_template(chance)
    calls = [f'templatefile("{name}", {{}})' for name in files]
    source = 'resource "terraform_data" "x" {\ninput = [\n' + ",\n".join(expressions + calls) + "\n]\n}\n"
    planned = tofu.planned_inputs(tofu.plan({"main.tf": source, **files}))["terraform_data.x"]["input"]

    texts = [*expressions, *files.values()]
    trees = [
        *(parse_expression(SourceFile("main.tf", text)) for text in expressions),
        *(parse_template(SourceFile(name, text)) for name, text in files.items()),
    ]
    ours = [evaluate(tree, Scope(None, {})) for tree in trees]
    assert [case for case in zip(texts, ours, planned, strict=True) if case[1] != case[2]] == []
