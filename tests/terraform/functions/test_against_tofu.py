"""Each line of cases/*.txt must give what OpenTofu plans: value, type, unknown parts and sensitive parts."""

import json
from pathlib import Path

import pytest

from policy_gate.terraform.functions.library import FAMILY_OF
from tests.support.tofu import run
from tests.terraform.functions.harness import Evaluator, ask_tofu, probe

pytestmark = pytest.mark.tofu

CASES = {
    path.stem: path.read_text("utf-8").splitlines()
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt"))
}
FILES = {
    "a.txt": "one\r\ne\u0301\n".encode(),
    "bom.txt": b"\xef\xbb\xbfa",
    "bytes.bin": b"\xff\x00",
    "data/.hidden": b"",
    "data/b.json": b"{}",
    "data/中 文.txt": "华为".encode(),
    "data/deep/c.json": b"[]",
    "hello.tftpl": b"Hello, ${name}!\\n\n",
    "value.tftpl": b"${value}",
    "broken.tftpl": b"%{ if true }",
    "loop.tftpl": b"%{ for k, v in items ~}\r\n${k}=${v + 1}\r\n%{ endfor ~}\r\n",
    "down.tftpl": b'${n}%{ for m in range(n) }${templatefile("down.tftpl", { n = m })}%{ endfor }',
}


@pytest.fixture(scope="module")
def planned():
    return ask_tofu([text for lines in CASES.values() for text in lines], FILES)


@pytest.mark.parametrize("family", CASES)
def test_functions_agree_with_the_plan(family, planned):
    evaluator = Evaluator(FILES)
    differences = []
    for case in CASES[family]:
        for text in filter(planned.__contains__, (case, probe(case))):
            ours, theirs = (
                json.dumps(each, sort_keys=True) for each in (evaluator.answer(text), planned[text])
            )
            if ours != theirs:
                differences.append(f"{text}\n  ours: {ours}\n  tofu: {theirs}")
    assert not differences, "\n".join(differences)


def test_every_function_of_tofu_exists_and_has_a_case(tmp_path):
    listed = json.loads(run(tmp_path, "metadata", "functions", "-json"))["function_signatures"]
    names = {name.removeprefix("core::") for name in listed} - {"try", "can"}
    assert names == {name for name in FAMILY_OF if "::" not in name and not name.startswith("assume")}
    written = "\n".join(text for lines in CASES.values() for text in lines)
    assert {name for name in names if f"{name}(" not in written} == {"plantimestamp", "rsadecrypt"}
