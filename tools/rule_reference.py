"""Write docs/rule-reference.md from the rules' METADATA: python -m tools.rule_reference"""

import json
from itertools import groupby
from pathlib import Path

from policy_gate import Settings
from policy_gate.config.parameters import Parameters
from policy_gate.edits.wishes import remedy_text
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.sisters import sister_types
from policy_gate.model.policy import Rule

PAGE = Path(__file__).resolve().parent.parent / "docs" / "rule-reference.md"
INTRODUCTION = """\
# Rule reference

The {count} built-in rules, by service. [Rules](rules.md) says how to choose among them, and
[RFS](rfs.md) lists the preflight's. "Also on" names the [sister providers](sister-clouds.md)
that a rule applies to, and `policy-gate policy show ID` lists their types.
"Remedy" is what [`policy-gate fix`](fixing.md) does. One that replaces a resource is unsafe too.
This page is generated: run `python -m tools.rule_reference`.
"""


def page() -> str:
    with Pipeline(Settings()) as pipeline:
        program = pipeline.compile_policies(pipeline.fetch_policies(None)).program
    ordered = sorted(program.rules.values(), key=lambda rule: (rule.service, rule.id))
    services = {service: list(group) for service, group in groupby(ordered, lambda rule: rule.service)}
    parts = [
        INTRODUCTION.format(count=len(ordered)),
        ", ".join(f"[{service}](#{service}) ({len(group)})" for service, group in services.items()) + "\n",
        _parameters(ordered),
    ]
    for service, group in services.items():
        parts += [f"## {service}\n", *(_rule(rule, sister_types(program, rule.id)) for rule in group)]
    return "\n".join(parts)


def _parameters(rules: list[Rule]) -> str:
    lines = ["## Parameters\n", "| Parameter | Default | Meaning | Rules |", "|---|---|---|---|"]
    for name, field in Parameters.model_fields.items():
        default = "none: its rules are off" if field.default is None else f"`{json.dumps(field.default)}`"
        users = ", ".join(f"[{rule.id}](#{rule.id})" for rule in rules if name in rule.parameters)
        lines.append(f"| `{name}` | {default} | {field.description} | {users} |")
    return "\n".join(lines) + "\n"


def _rule(rule: Rule, sisters: dict[str, list[str]]) -> str:
    lines = [f"### {rule.id}\n", f"**{rule.title}** ({rule.severity}). {rule.description.strip()}\n"]
    lines.append(f"- Fix: {rule.fix.strip()}")
    lines += [f"- Remedy: {text}" for text in dict.fromkeys(map(remedy_text, rule.remedies))]
    if sisters:
        lines.append(f"- Also on: {', '.join(sisters)}")
    if rule.requires:
        lines.append(f"- Off until it has: {', '.join(f'`{name}`' for name in rule.requires)}")
    if rule.references:
        lines.append(f"- See: {'; '.join(rule.references)}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
