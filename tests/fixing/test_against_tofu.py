"""On generated stacks, OpenTofu's plans differ after a fix in the fixed values, and in nothing else."""

import json
import random
import subprocess

import pytest

from tests.support import tofu
from tests.support.cli import write

WANTED = {"acl": "private", "days": 30, "locked": True}
FAULTY = {"acl": '"public"', "days": "1", "locked": "false"}
ENVIRONMENTS = ("dev", "prod")
RULE = """# METADATA
# custom:
#   remedy: {{set: {{input.{name}: {value}}}, in_place: true}}
package {name}

deny contains {{"resource": r.address, "path": ["input", "{name}"], "message": "no"}} if {{
	some r in input.resources.terraform_data
	r.values.input.kind == "store"
	object.get(r.values.input, "{name}", null) != {value}
}}
"""
CONFIG = '[[stacks]]\npath = "."\nname = "s"\n' + "".join(
    f'environments.{name}.var_files = ["{name}.tfvars"]\n' for name in ENVIRONMENTS
)


class Generator:
    """Each value takes a random way to its resource, and stations on the way may feed others too."""

    def __init__(self, seed):
        self.chance, self.count = random.Random(seed), 0
        self.files = dict.fromkeys(
            ("main.tf", "m/main.tf", "dev.tfvars", "prod.tfvars", "terraform.tfvars"), ""
        )
        self.made = {(file, name): [] for file in ("main.tf", "m/main.tf") for name in WANTED}
        self.calls = {"one": [], "two": []}
        for number in range(14):
            self.add_store(number, self.chance.choice(["main.tf", "m/main.tf"]))
        for name, arguments in self.calls.items():
            self.files["main.tf"] += f'module "{name}" {{\nsource = "./m"\n{"".join(arguments)}}}\n'

    def add_store(self, number, file):
        chance = self.chance
        items = "".join(self.line(name, self.value(file, name)) for name in WANTED if chance.random() < 0.8)
        waiver = "# policy-gate:waive days test\n" * (chance.random() < 0.15)
        repeating = chance.choice(["", "", "count = 2\n", 'for_each = toset(["x", "y"])\n'])
        body = f'{repeating}input = {{\nkind = "store"\n{items}}}\n'
        self.files[file] += f'{waiver}resource "terraform_data" "s{number}" {{\n{body}}}\n\n'

    def line(self, name, value):
        return f"{name} = {value}{self.chance.choice(['', ' # note'])}\n"

    def literal(self, name):
        return FAULTY[name] if self.chance.random() < 0.75 else json.dumps(WANTED[name])

    def value(self, file, name):
        chance, made = self.chance, self.made[file, name]
        self.count += 1
        own, way = (
            f"v{self.count}",
            chance.choice(["literal", "again", "local", "wrapped", "variable", "variable"]),
        )
        if way == "literal" or (way == "again" and not made):
            return self.literal(name)
        if way == "again":
            return chance.choice(made)
        if way == "wrapped":
            forms = [
                "merge({{ k = null }}, {{ k = {} }}).k",
                "[{}][0]",
                "(1 < 2 ? {} : null)",
                "try({}, null)",
            ]
            return chance.choice(forms).format(self.value(file, name))
        if way == "local":
            inner = self.value(file, name)
            self.files[file] += f"locals {{\n{self.line(own, inner)}}}\n\n"
        else:
            self.add_variable(file, name, own)
        made.append(f"{'local' if way == 'local' else 'var'}.{own}")
        if chance.random() < 0.25:
            self.files[file] += (
                f'resource "terraform_data" "{own}" {{\ninput = "uses ${{{made[-1]}}}"\n}}\n\n'
            )
        return made[-1]

    def add_variable(self, file, name, own):
        self.files[file] += f'variable "{own}" {{\n{self.line("default", self.literal(name))}}}\n\n'
        if file == "main.tf":
            for given in self.chance.sample(["dev", "prod", "terraform"], self.chance.randint(0, 2)):
                self.files[f"{given}.tfvars"] += self.line(own, self.literal(name))
        else:
            for call in self.chance.sample(sorted(self.calls), self.chance.randint(0, 2)):
                self.calls[call].append(self.line(own, self.value("main.tf", name)))


def planned(files):
    """Every value, by stack, address and key."""
    found = {}
    for name in ENVIRONMENTS:
        for address, item in tofu.planned_inputs(tofu.plan(files, f"-var-file={name}.tfvars")).items():
            values = item["input"] if isinstance(item["input"], dict) else {"": item["input"]}
            found |= {(f"s:{name}", address, key): value for key, value in values.items()}
    return found


@pytest.mark.parametrize("seed", [0, 3])
def test_the_plans_differ_in_the_fixed_values_alone(repository, seed):
    rules = {
        f"rules/{name}.rego": RULE.format(name=name, value=json.dumps(value))
        for name, value in WANTED.items()
    }
    write(repository.folder, {**Generator(seed).files, **rules, "policy-gate.toml": CONFIG})
    tofu.run(repository.folder, "fmt", "-recursive")
    before = repository.contents()
    arguments = ("-p", "rules", *(("--environment", "prod") if seed % 2 else ()))
    patch = repository.run("fix", {}, "--diff", *arguments).out
    done = repository.fix({}, "*", *arguments)
    after = repository.contents()

    old, new = planned(before), planned(after)
    moved = {key: new.get(key) for key in {*old, *new} if old.get(key) != new.get(key)}
    fixed = {
        (each["stack"], each["resource"], each["rule"]): WANTED[each["rule"]] for each in done.report["fixed"]
    }
    assert moved == fixed
    assert len(fixed) >= 4
    left = [each for each in done.findings if each["status"] == "fail"]
    assert all(each["unfixable"] for each in left) if seed % 2 else left == []

    tofu.run(repository.folder, "fmt", "-recursive", "-check")
    assert repository.fix({}, "*", *arguments).changed == {}
    subprocess.run(["git", "apply", "-R"], input=patch.encode(), cwd=repository.folder, check=True)
    assert repository.contents() == before
