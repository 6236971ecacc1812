"""Damaged stacks end in errors that name a place, and can still be explained."""

import random
import re
from pathlib import Path

import pytest

from tests.support.stacks import stack_of
from tests.terraform.stack_cases import ACCEPTED

_TOKEN = re.compile(r'"[\w./-]*"|[\w-]+|\s+|.', re.DOTALL)
_WORDS = [
    *("null", "true", "0", "-1", "1.5", '""', "[]", "{}", "[null]", "each.value", "count.index", "self"),
    *("timestamp()", 'sensitive("a")', "toset([uuid()])", "jsondecode(uuid())", "path.module", "any"),
    *("count", "for_each", "dynamic", "lifecycle", "type", "default", "[*]", "[0]", "...", ".x", "\n"),
]


def sound_stacks():
    stacks = [{"main.tf": case} if isinstance(case, str) else case for case in ACCEPTED.values()]
    for folder in sorted(Path(__file__).parents[1].glob("conformance/stacks/*")):
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        stacks.append({path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths})
    return stacks


def mutated(files, chance):
    """Words mostly take the place of words, so that most results get past the parser."""
    name = chance.choice([name for name, text in files.items() if re.search(r"\w", text)])
    tokens = _TOKEN.findall(files[name])
    words = [position for position, token in enumerate(tokens) if re.search(r"\w", token)]
    for _ in range(chance.choice([1, 1, 2])):
        position = chance.choice(words if chance.random() < 0.9 else range(len(tokens)))
        word = chance.choice([chance.choice(_WORDS), tokens[chance.choice(words)]])
        tokens[position] = chance.choice([word, word, word, "", tokens[position] + word])
    return {name: text.encode() for name, text in {**files, name: "".join(tokens)}.items()}


def explain_all(stack):
    for address, entity in stack.entities.items():
        for path in [(), *((name,) for name in entity.values), *(hole.path for hole in entity.holes)]:
            assert stack.explainer.place(address, path)
            stack.explainer.trace(address, path)
    for file in stack.sources.values():
        stack.masker.secret_spans(file)


@pytest.mark.parametrize("seed", range(2))
def test_damaged_stacks_are_refused_or_evaluated(seed):
    chance, stacks, refused = random.Random(seed), sound_stacks(), 0
    for _ in range(300):
        stack = stack_of(mutated(chance.choice(stacks), chance))
        assert all(error.file and error.kind != "internal" for error in stack.errors)
        explain_all(stack)
        refused += bool(stack.errors)
    assert 100 < refused < 290
