"""`policy-gate policy show`"""

from typing import Any

import click

from policy_gate.cli import options
from policy_gate.cli.console import print_line
from policy_gate.cli.policy.list import described_rules, echo_json, format_option
from policy_gate.errors import UsageError, did_you_mean


@click.command("show")
@click.argument("rule_id", metavar="ID")
@options.source_options
@format_option
@options.storage_options
@options.common_options
def command(rule_id: str, format_name: str, **given: Any) -> None:
    """Describe one rule."""
    from policy_gate.reports.wording import visible

    target = "rfs" if rule_id.startswith(("rfs-", "change-")) else None
    rules = {rule["id"]: rule for rule in described_rules({**given, "target": target})}
    if rule_id not in rules:
        raise UsageError(f'There is no rule "{rule_id}"', did_you_mean(rule_id, rules))
    rule = rules[rule_id]
    if format_name == "json":
        echo_json(rule)
        return
    from policy_gate.edits.wishes import remedy_text
    from policy_gate.model.remedy import Remedy

    facts = {
        "Severity": rule["severity"] + (" (never blocks)" if rule["advisory"] else ""),
        "State": "on" if rule["enabled"] else "off",
        "Service": rule["service"],
        "Also on": ", ".join(type for types in rule["sisters"].values() for type in types),
        "Needs": ", ".join(rule["requires"]),
        "Parameters": ", ".join(rule["parameters"]),
        "References": "; ".join(rule["references"]),
        "Source": rule["file"] and f"{rule['file']}:{rule['line']}",
    }
    paragraphs = [
        f"{rule['id']}: {rule['title']}",
        rule["description"],
        rule["fix"] and f"Fix: {rule['fix']}",
        "\n".join(f"Remedy: {remedy_text(Remedy(**each))}" for each in rule["remedies"]),
        "\n".join(f"{name + ':':12}{value}" for name, value in facts.items() if value),
    ]
    for line in "\n\n".join(filter(None, map(str.strip, paragraphs))).split("\n"):
        print_line(visible(line))
