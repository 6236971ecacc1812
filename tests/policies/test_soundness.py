"""A literal that a built-in rule fails on is one value that a required variable could have.

So with a variable in the literal's place, the rule may fail or be undecided, but must not go silent.
"""

from collections import defaultdict
from itertools import chain

from policy_gate.authoring.expectations import read_parameters
from policy_gate.gate.search.targets import Target
from policy_gate.hcl import syntax
from policy_gate.hcl.native import parse_body
from policy_gate.source import SourceFile
from tests.support.programs import REPOSITORY

NOT_VALUES = {"alias", "count", "for_each", "sensitive", "source", "version"}


def literals_in(body):
    """Each literal with its attribute's name, but for null and "": a required variable counts as set."""
    for name, attribute in body.attributes.items():
        pending = [] if name in NOT_VALUES else [attribute.value]
        for node in pending:
            if type(node) is syntax.Literal and node.value not in (None, ""):
                yield name, node
            elif type(node) is syntax.TupleOf:
                pending += node.items
            elif type(node) is syntax.ObjectOf:
                pending += [value for _, value in node.items]
            elif type(node) is syntax.Call:
                pending += node.arguments
    for block in body.blocks:
        if block.type not in ("variable", "terraform", "lifecycle"):
            yield from literals_in(block.body)


def variants_of(file):
    """For each attribute name, the template with a variable of its own in place of each of its literals."""
    by_name = defaultdict(list)
    for name, literal in literals_in(parse_body(file)):
        by_name[name].append(literal.span)
    for name, spans in by_name.items():
        text = file.text
        for number, span in enumerate(sorted(spans, key=lambda span: -span.start)):
            value = f"var.open_{number}" + "\n" * span.text.endswith("\n")
            text = f'{text[: span.start]}{value}{text[span.end :]}\nvariable "open_{number}" {{}}\n'
        yield name, text


def addresses_in(hits, stack):
    """An undecided hit stands on the resource that holds the unknown, which may be a link away.

    A listener's forwarding rule is two away, by way of its policy. So are the members of its pool,
    and those of a firewall rule's group.
    """
    for hit in hits:
        yield from (hit.address, *hit.related)
        if hit.status == "unknown" and (entity := stack.entities.get(hit.address)):
            yield from (link.address for link in chain(entity.referrers, *entity.refs.values()))
            for policy in entity.refs.get("l7policy_id", ()):
                yield from (link.address for link in stack.entities[policy.address].refs["listener_id"])
            for group in entity.refs.get("group_id", ()):
                yield from (link.address for link in stack.entities[group.address].referrers)
            for pool in (link for link in entity.referrers if link.type.endswith("_pool")):
                yield from (link.address for link in stack.entities[pool.address].referrers)


def test_no_rule_goes_silent_when_a_literal_becomes_a_required_variable(library, tmp_path):
    pipeline, program = library
    pipeline.engine.start()
    pipeline.engine.preload(program)

    def hits_of(rule, text):
        path = tmp_path / "main.tf"
        path.write_text(text)
        target = pipeline.reader.evaluate(Target(rule.id, str(path)))
        parameters = target.context["parameters"] | read_parameters(SourceFile("main.tf", text))
        found = pipeline.engine.evaluate(
            program, target.stack, [rule.id], {**target.context, "parameters": parameters}
        )
        assert not [*target.stack.errors, *found.errors], rule.id
        return found.hits, target.stack

    silent, tried = [], 0
    for rule in program.rules.values():
        if program.reads[rule.id].keys & {"origins", "connection_secrets"}:
            continue  # it objects to a value for being a literal, so a variable is the remedy
        test = REPOSITORY / "policies" / rule.service / f"{rule.id.replace('-', '_')}_test.tf"
        file = SourceFile("main.tf", test.read_text())
        hits, _ = hits_of(rule, file.text)
        failing = {hit.address for hit in hits if hit.status == "fail"}
        for name, text in variants_of(file):
            heard = set(addresses_in(*hits_of(rule, text)))
            silent += [(rule.id, name, address) for address in failing - heard]
            tried += len(failing)
    assert not silent, "\n".join(map(str, silent))
    assert tried > 1000
