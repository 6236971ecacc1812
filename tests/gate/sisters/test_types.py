"""Every type in a sister's profile fails a rule, and passes it once it is mended. Many share one run."""

import json
import re
from collections import defaultdict
from functools import partial
from operator import itemgetter

import pytest

from policy_gate import Settings
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.search.targets import Target
from policy_gate.gate.sisters import check_sisters
from policy_gate.model.policy import Evaluation
from policy_gate.terraform.provider.model import AttributeFacts
from policy_gate.terraform.provider.sisters.mapping import facts_at
from policy_gate.terraform.provider.sisters.profiles import all_sisters
from tests.gate.sisters.cases import CASES, KEY, PARAMETERS, SECRET, Ref

PREFIXES = {"resources": "", "data_sources": "data.", "providers": "provider."}


def candidates(sister, wanted, arguments):
    """The sister's types that a case's name stands for, and that have these arguments."""
    paths = [tuple(name.split("__")) for name in arguments if name != "count"]
    for mapping in sister.mappings.values():
        prefix = PREFIXES[mapping.section]
        names = (prefix + mapping.name, prefix + mapping.base.removeprefix("huaweicloud_"), prefix[:-1])
        if wanted in names and all(
            isinstance(facts_at(mapping.facts, path), AttributeFacts) for path in paths
        ):
            yield prefix + mapping.name


def uses_of(sister):
    """Each case with the sister's type for each of its resources, once for each type under test."""
    for case in CASES:
        others = {
            name: name if name.startswith(sister.name) else next(candidates(sister, name, arguments), None)
            for name, arguments in case.beside.items()
        }
        if all(others.values()):
            for type in candidates(sister, case.type, case.arguments):
                yield case, {case.type: type, **others}


def value_text(value, address_of):
    if isinstance(value, Ref):
        return f"{address_of(value.type)}.{value.attribute}"
    if isinstance(value, list):
        return f"[{', '.join(value_text(item, address_of) for item in value)}]"
    return json.dumps(value)


def body_text(arguments, address_of):
    lines, blocks = [], {}
    for name, value in arguments.items():
        block, _, rest = name.partition("__")
        if rest:
            blocks.setdefault(block, {})[rest] = value
        else:
            lines.append(f"{name} = {value_text(value, address_of)}\n")
    return "".join(
        [*lines, *(f"{name} {{\n{body_text(body, address_of)}}}\n" for name, body in blocks.items())]
    )


def doubted(pair):
    """A variable with no value in place of the failing one, where that is a literal."""
    is_literal = pair[0] is not None and pair not in (SECRET, KEY) and "Ref(" not in repr(pair)
    return "${var.given}" if is_literal else pair[0]


# For each way to take a case's pairs, the statuses that its rule may then give.
SIDES = {
    "fails": (itemgetter(0), [{"fail"}]),
    "passes": (itemgetter(1), [set()]),
    "doubts": (doubted, [{"unknown"}, {"fail"}, {"fail", "unknown"}]),
}


def template_of(case, types, choose, label):
    for name, pairs in {case.type: case.arguments, **case.beside}.items():
        chosen = {key: choose(value) if type(value) is tuple else value for key, value in pairs.items()}
        written = {key: value for key, value in chosen.items() if value is not None}
        body = body_text(written, lambda other: f"{types[other]}.{label}")
        keyword, _, own = types[name].rpartition(".")
        if keyword == "provider":
            yield f'provider "{own}" {{\nalias = "{label}"\n{body}}}\n'
        else:
            yield f'{keyword or "resource"} "{own}" "{label}" {{\n{body}}}\n'


@pytest.fixture(scope="module")
def hits_on(tmp_path_factory):
    with Pipeline(Settings(parameters=PARAMETERS)) as pipeline:
        program = pipeline.compile_policies(pipeline.fetch_policies(None)).program
        pipeline.engine.start()

        def hits(template, rules):
            folder = tmp_path_factory.mktemp("sister")
            (folder / "main.tf").write_text(template, "utf-8")
            target, evaluation = pipeline.reader.evaluate(Target("cases", str(folder))), Evaluation()
            check_sisters(target, program, rules, partial(pipeline.engine.evaluate, program), evaluation)
            assert [str(error) for error in (*target.stack.errors, *evaluation.errors)] == []
            return evaluation.hits

        yield hits


@pytest.mark.parametrize("sister", all_sisters(), ids=lambda sister: sister.name)
def test_each_case_fails_passes_and_is_not_silent_on_an_unknown(sister, hits_on):
    uses, wrong = list(uses_of(sister)), []
    rules = sorted({case.rule for case, _ in uses})
    for side, (choose, allowed) in SIDES.items():
        blocks = (block for n, use in enumerate(uses) for block in template_of(*use, choose, f"case_{n}"))
        statuses = defaultdict(set)
        for hit in hits_on('variable "given" {}\n' + "".join(blocks), rules):
            statuses[hit.rule, int(re.search(r"case_(\d+)", hit.address)[1])].add(hit.status)
        wrong += [
            (types[case.type], case.rule, side, statuses[case.rule, number])
            for number, (case, types) in enumerate(uses)
            if statuses[case.rule, number] not in allowed
        ]
    assert wrong == []


@pytest.mark.parametrize("sister", all_sisters(), ids=lambda sister: sister.name)
def test_each_mapped_type_has_a_case(sister):
    tested = {types[case.type] for case, types in uses_of(sister)}
    mapped = {PREFIXES[mapping.section] + mapping.name for mapping in sister.mappings.values()}
    assert sorted(mapped - tested) == []


def test_each_case_is_used():
    used = {id(case) for sister in all_sisters() for case, _ in uses_of(sister)}
    assert [case[:2] for case in CASES if id(case) not in used] == []
