"""Modules that were resolved, moved and printed as one mean what OPA takes the originals to mean."""

import json
import subprocess

from policy_gate.policysets.builtin import library_set
from tests.support.opa import engine_with, policy_set
from tests.support.policy_input import CONTEXT, stack_from
from tests.support.programs import program

LIB = """
package lib["odd-name"].util

double(x) := x * 2
limit := 10
table.a.b := 1
table[key].c := 2 if some key in ["p", "q"]
"""

V1 = r"""
# METADATA
# title: Package
# authors: [Team <team@example.com>]
# related_resources: [https://example.com]
# custom: {since: 2024}
package v1

import data.lib["odd-name"].util as u
import input.context as where

default fallback := "default"
fallback := "other" if false
default graded(_) := "none"
graded(n) := "high" if n > 10 else := "low" if n > 0
kind("a") := 1
kind([_, {"k": inner}]) := inner
x := "rule"
count_of := count([1, 2])
pairs[k] := v if some k, v in {"a": 1, "b": 2}
groups[k] contains n if { some n in [1, 2, 3]; k := format_int(n % 2, 10) }
mock(_) := 99
shadowed(x) := x

out.defaults := [fallback, graded(11), graded(1), graded(0)]
out.patterns := [kind("a"), kind([0, {"k": "v"}])]
out.imports := [u.double(u.limit), u.table, where.workspace, data.lib["odd-name"].util.limit]
out.shadowing := [x, shadowed(1), [x | some x in [2]], [x | x := 3], [y | y := x], {x: x | some x in ["k"]}]
out.local := x if x := "local"
out.declared := x if { some x; [5][x] }
out.destructured := [x, y] if [x, {"a": y}] := [1, {"a": 2}]
out["every"] if { every i, x in [1, 2] { x > i }; x == "rule" }
out.partial := [pairs, groups, pairs.a]
out.arithmetic := [(1 + 2) * 3, 1 - -1, 7 % 4 / 2, 2 - (3 - 4), ({1} | {2}) & {2}, {1, 2} - {1}, set(), {}]
out.numbers := sprintf("%v", [[1.10, 1e3, 12345678901234567890123, 0.1000000000000000000001]])
out.membership := [1 in [1], (0, 1 in [1]), 1 == 1 in [true]]
out.strings := ["a\"\\\n\u0000中😀", `raw "\d" # text
# METADATA
package nothing`, contains("ab", "a")]
out.template := $"{x} \{ {u.double(2)} {[n | some n in [1]]} {where.none} \"中\" {"}"}"
out.raw_template := $`a\d{x}
b`
out.indexed := [split("a.b", ".")[1], [n | some n in [7]][0], {"a": {"in": 1}}.a["in"]]
out.output_argument := n if { u.double(4, n); plus(1, 1, 2) }
out.negation if { not where.none; not 1 in [2]; not x == "other" }
out.negated_call := [1 | not u.double(where.none)]
out.with_input := w if w := where.workspace with input.context.workspace as "mocked"
out.with_rule := n if n := u.limit with u.limit as 3
out.with_data := n if n := data.settings.n with data.settings.n as 8
out.with_function := [a, b] if { a := u.double(1) with u.double as mock; b := count_of with count as mock }
out.data := [data.settings, data.lists.names, [name | data.lib[name]]]
out.printed if print("x", where.none)
out.internal_names := __gate if __gate := 1

# METADATA
# title: Rule
# custom: {tags: [a]}
annotated := [rego.metadata.rule().title, rego.metadata.rule(), rego.metadata.chain()]
plain := [rego.metadata.rule(), rego.metadata.chain()]
out.metadata := [annotated, plain]

deny contains json.marshal(out)
"""

NEW_NEGATION = """
package negation

import future.keywords.not

out.implicit := [1 | not count(input.context.none) > 0]
out.body := [n | some n in [1, 2]; not { m := n + 1; m == 2 }]

deny contains json.marshal(out)
"""

V0 = """
package v0

numbers[n] { n := 1 } { n := 2 }
squares[n] = m { numbers[n]; m := n * n }
size(n) = "big" { n > 1 } else = "small" { true }
yes(1)
default flag = false
shadow(x) = data { input := x; data := input.a }
words = [in, if, every, contains] { in := 1; if := 2; every := 3; contains := 4 }

out = {
    "rules": [numbers, squares, size(1), size(2), yes(1), flag, shadow({"a": 1}), words],
    "dropped": [any([false, true]), any([]), all([true, false]), all({true}), re_match("a+", "aa"),
        set_diff({1, 2}, {1}), cast_array({1}), cast_set([1, 1]), cast_string("a"), cast_boolean(true),
        cast_null(null), cast_object({}), net.cidr_overlap("10.0.0.0/8", "10.0.0.1")],
}

deny[message] { message := json.marshal(out) }
"""

V0_WITH_KEYWORDS = """
package v0_keywords

import future.keywords.in

deny[json.marshal(n)] { some n in [1] }
"""

DATA = {"data.json": '{"settings": {"n": 1}}', "lists/names.yaml": "names: [a, 2024-01-01]"}


def original(folder, files, packages, *flags):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    query = "{" + ", ".join(f'"{name}": data.{name}.deny' for name in packages) + "}"
    command = [program("opa"), "eval", "--format=raw", "--stdin-input", "--data=.", *flags, query]
    given = json.dumps({"context": CONTEXT})
    done = subprocess.run(command, cwd=folder, input=given, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return {name: json.loads(message) for name, (message,) in json.loads(done.stdout).items()}


def test_every_construct_keeps_its_meaning(tmp_path):
    new = {"lib.rego": LIB, "v1.rego": V1, "negation.rego": NEW_NEGATION, **DATA}
    old = {"v0.rego": V0, "v0_keywords.rego": V0_WITH_KEYWORDS}
    expected = original(tmp_path / "new", new, ["v1", "negation"])
    expected |= original(tmp_path / "old", old, ["v0", "v0_keywords"], "--v0-compatible")
    assert len(expected["v1"]) == V1.count("\nout")
    with engine_with() as engine:
        compiled = engine.compile([policy_set(new | old)], library_set())
        found = engine.evaluate(compiled, stack_from({}), compiled.rules, CONTEXT)
    assert found.errors == []
    assert {hit.rule: json.loads(hit.message) for hit in found.hits} == expected
