"""Generated values given to variables of generated types, in OpenTofu and here.

For a longer run: `python -m tests.differential.test_expressions_constraints SEED COUNT`.
"""

import random
import re
import sys

from tests.support import tofu
from tests.support.stacks import comparable, inputs_of, stack_of

PRIMITIVES = {
    "string": ['"a"', "1.50", "true"],
    "number": ["1", '"2"', "10"],
    "bool": ["true", '"false"', '"1"'],
    "any": ["1", '"a"', "[]", "[1]", '["a", 2]', "{}", "{ a = 1 }", '{ b = "x" }'],
}


def typed_values(chance, depth):
    """A type, and a function that makes values which mostly fit it."""
    kind = chance.choice(["list", "set", "map", "object", "object", "tuple"] if depth else list(PRIMITIVES))
    parts = [typed_values(chance, chance.randrange(depth)) for _ in range(2 if depth else 0)]
    optional = [chance.random() < 0.7 for _ in parts]

    def value(careless=True):
        if careless and chance.random() < 0.1:
            return chance.choice(["null", "null", "null", *PRIMITIVES["any"]])
        if kind in PRIMITIVES:
            return chance.choice(PRIMITIVES[kind])
        if kind == "object":
            given = zip("ab", parts, optional, strict=True)
            items = [
                f"{name} = {part[1](careless)}"
                for name, part, may in given
                if not may or chance.random() < 0.5
            ]
            return f"{{ {', '.join(items)} }}"
        if kind == "tuple":
            return f"[{', '.join(make(careless) for _, make in parts)}]"
        items = [parts[0][1](careless) for _ in range(chance.randrange(4))]
        if kind == "map":
            return f"{{ {', '.join(f'k{number} = {item}' for number, item in enumerate(items))} }}"
        return f"[{', '.join(items)}]"

    def attribute(name, part, may):
        default = f", {part[1](careless=False)}" if chance.random() < 0.6 and "any" not in part[0] else ""
        return f"{name} = optional({part[0]}{default})" if may else f"{name} = {part[0]}"

    if kind == "object":
        return f"object({{ {', '.join(map(attribute, 'ab', parts, optional))} }})", value
    if kind == "tuple":
        return f"tuple([{parts[0][0]}, {parts[1][0]}])", value
    return (f"{kind}({parts[0][0]})" if parts else kind), value


def generated_cases(seed, count):
    """Each case is a variable, on five lines with the resource that shows it."""
    chance = random.Random(seed)
    cases = {}
    for number in range(count):
        constraint, value = typed_values(chance, chance.randint(1, 4))
        cases[number] = (
            f'variable "v{number}" {{\n  type = {constraint}\n  default = {value()}\n}}\n'
            f'resource "terraform_data" "v{number}" '
            f"{{ input = [var.v{number}, jsonencode(var.v{number})] }}\n"
        )
    return cases


def planned(cases):
    """The answers for the cases that OpenTofu accepts."""
    try:
        return comparable(tofu.planned_inputs(tofu.plan({"main.tf": "".join(cases.values())})))
    except tofu.RefusedError as error:
        refused = {(int(line) - 1) // 5 for line in re.findall(r"on main.tf line (\d+)", str(error))}
        assert refused, error
        return planned({key: text for place, (key, text) in enumerate(cases.items()) if place not in refused})


def differences(seed, count):
    cases = generated_cases(seed, count)
    answers = planned(cases)
    assert count / 2 < len(answers) < count
    found = []
    for number, text in cases.items():
        stack, address = stack_of(text), f"terraform_data.v{number}"
        ours = None if stack.errors else comparable(inputs_of(stack))[address]
        if ours != answers.get(address):
            found.append(f"{text}  OpenTofu: {answers.get(address)}\n  ours:     {ours or stack.errors[0]}")
    return found


def test_generated_values_convert_as_in_opentofu():
    assert differences(seed=1, count=200) == []


if __name__ == "__main__":
    sys.stdout.writelines(f"{line}\n" for line in sorted(differences(*map(int, sys.argv[1:])), key=len))
