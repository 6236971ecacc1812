"""Stacks, written and generated, on which we must agree with the real OpenTofu."""

import json
import random

import pytest

from tests.support import tofu
from tests.support.hcl_text import block, data
from tests.support.stacks import comparable, inputs_of, valid_stack
from tests.terraform.stack_cases import ACCEPTED, REFUSED

TYPES = {
    "string": ["string", "any"],
    "list": ["list(string)", "any"],
    "map": ["map(string)", 'object({ a = optional(string, "filled"), b = optional(string) })'],
}


def as_files(case):
    return {"main.tf": case} if isinstance(case, str) else case


@pytest.mark.parametrize("name", REFUSED)
def test_opentofu_refuses_what_we_refuse(name):
    with pytest.raises(tofu.RefusedError):
        tofu.plan(as_files(REFUSED[name][0]))


@pytest.mark.parametrize("name", ACCEPTED)
def test_odd_stacks_have_the_planned_values(name):
    assert_agreement(as_files(ACCEPTED[name]))


@pytest.mark.parametrize("seed", range(4))
def test_generated_stacks_have_the_planned_values(seed):
    assert_agreement(generated_stack(seed))


def assert_agreement(files):
    assert comparable(inputs_of(valid_stack(files))) == comparable(tofu.planned_inputs(tofu.plan(files)))


def generated_stack(seed):
    files = {}
    Module(random.Random(seed), files, "", depth=2)
    return files


class Module:
    """Writes a module in which each declaration uses earlier ones, then shuffles them over two files."""

    def __init__(self, chance, files, folder, depth):
        self.chance = chance
        self.names = {kind: [] for kind in TYPES}  # what is known at plan time
        self.unknown = []
        self.blocks = []
        self.variables = {f"v{n}": chance.choice(list(TYPES)) for n in range(4)}
        self.add_variables(files, folder)
        for n in range(9):
            kind = chance.choice(["local", "resource", "resource", "module" if depth else "local"])
            if kind == "module":
                self.add_call(f"m{n}", Module(chance, files, f"{folder}m{n}/", depth - 1))
            else:
                getattr(self, f"add_{kind}")(f"n{n}")
        self.blocks.append(block('output "known"', f"value = {self.known('string')}"))
        self.blocks.append(block('output "any"', f"value = {self.anything()}"))
        chance.shuffle(self.blocks)
        files[f"{folder}a.tf"], files[f"{folder}b.tf"] = "".join(self.blocks[::2]), "".join(self.blocks[1::2])

    def constant(self, kind):
        words = self.chance.sample(["a", "b", "eu", "7"], self.chance.randint(0, 2))
        if kind == "map":
            return dict(zip("ab", words, strict=False))
        return words if kind == "list" else self.chance.choice(["a", "b", "上海", "7"])

    def literal(self, kind):
        return json.dumps(self.constant(kind), ensure_ascii=False)

    def add_variables(self, files, folder):
        for name, kind in self.variables.items():
            declared = self.chance.choice(TYPES[kind])
            lines = (f"type = {declared}", f"default = {self.literal(kind)}", "nullable = false")
            self.blocks.append(block(f'variable "{name}"', *lines))
            without_nulls = f"{{ for k, v in var.{name} : k => v if v != null }}"
            self.names[kind].append(without_nulls if declared.startswith("object") else f"var.{name}")
        for file in () if folder else ("terraform.tfvars.json", "z.auto.tfvars.json"):
            given = self.chance.sample(sorted(self.variables), 2)
            files[file] = json.dumps({name: self.constant(self.variables[name]) for name in given})

    def known(self, kind, depth=2):
        if depth == 0 or self.chance.random() < 0.4:
            return self.chance.choice([*self.names[kind], self.literal(kind)])
        text, other, items, table = (self.known(k, depth - 1) for k in ("string", "string", "list", "map"))
        forms = {
            "string": [
                f'"${{{text}}}-${{{other}}}"',
                f"lookup({table}, {text}, {other})",
                f"try(({items})[1], {text})",
                f'({text} == "a" ? {other} : upper({text}))',
            ],
            "list": [
                f"concat({items}, [{text}])",
                f"keys({table})",
                f"[for x in {items} : x if x != {text}]",
            ],
            "map": [f"merge({table}, {{ a = {text} }})", f"{{ for x in distinct({items}) : x => {text} }}"],
        }
        return self.chance.choice(forms[kind])

    def anything(self, *extra):
        choices = [*self.unknown, *extra * 3, *(self.known(kind) for kind in TYPES), "null"]
        first, second = self.chance.choice(choices), self.chance.choice(choices)
        return self.chance.choice([first, f"[{first}, {second}]", f"{{ a = {first}, b = [{second}] }}"])

    def repetition(self):
        """The argument, the names that it brings, and how to list an attribute of every instance."""
        keyed = "[for x in {0} : x.{1}]"
        return self.chance.choice(
            [
                ("", (), "[{0}.{1}]"),
                (f"count = min(2, length({self.known('list')}))", ("count.index",), "{0}[*].{1}"),
                (f"for_each = toset({self.known('list', 0)})", ("each.key", "each.value"), keyed),
                (f"for_each = {self.known('map', 0)}", ("each.key", "each.value"), keyed),
            ]
        )

    def add_local(self, name):
        kind = self.chance.choice(list(TYPES))
        self.blocks.append(block("locals", f"{name} = {self.known(kind)}"))
        self.names[kind].append(f"local.{name}")

    def add_resource(self, name):
        argument, names, listing = self.repetition()
        self.blocks.append(data(name, argument, f"input = {self.anything(*names)}"))
        attribute = self.chance.choice(["id", "input", "output"])
        self.unknown.append(listing.format(f"terraform_data.{name}", attribute))

    def add_call(self, name, module):
        argument, names, listing = self.repetition()
        arguments = []
        for variable, kind in self.chance.sample(sorted(module.variables.items()), 3):
            own = [f"tostring({item})" for item in names if kind == "string"]
            arguments.append(f"{variable} = {self.chance.choice([self.known(kind), 'null', *own])}")
        self.blocks.append(block(f'module "{name}"', f'source = "./{name}"', argument, *arguments))
        self.names["list"].append(listing.format(f"module.{name}", "known"))
        self.unknown.append(listing.format(f"module.{name}", "any"))
