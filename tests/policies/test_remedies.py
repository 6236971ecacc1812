"""Each built-in remedy is tried on the failing cases of its rule's own test, with every rule on."""

from contextlib import suppress
from datetime import UTC, datetime

from policy_gate import Settings
from policy_gate.edits.proposals import mendable
from policy_gate.edits.wishes import NoFixError
from policy_gate.fixing.bench import Bench
from policy_gate.fixing.search import Reader, Search, ladders_of
from policy_gate.gate.checking.outcome import StackChecker
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.search.targets import Target
from policy_gate.verdict.baseline import Baseline
from tests.support.programs import REPOSITORY

PARAMETERS = {"max_eip_bandwidth": 100, "min_lockout_minutes": 30}


def verified_remedies(bench, rule):
    """The positions of those that mended a finding."""
    target = Target(rule.id, f"{REPOSITORY}/policies/{rule.service}/{rule.id.replace('-', '_')}_test.tf")
    checked = bench.check(target, {})
    planner, own = (
        bench.checker.planner(checked.target),
        (each for each in checked.outcome.findings if each.rule == rule.id),
    )
    plans, positions = [], {}
    for subject, hit in mendable(own, checked.hits, {rule.id: rule}).items():
        for position, remedy in enumerate(rule.remedies):
            with suppress(NoFixError):
                found = planner.plans(hit, [remedy])
                plans.append(((rule.id, subject), checked, found))
                positions |= dict.fromkeys(map(id, found), position)
    search = Search(bench, [Reader(target, set(checked.keys.values()))], {}, {rule.id: checked})
    search.run(ladders_of(plans))
    return {positions[id(plan)] for candidate in search.accepted for plan in candidate.plans.values()}


def test_every_remedy_mends_a_failing_template_and_is_verified():
    with Pipeline(Settings(parameters=PARAMETERS)) as pipeline:
        pipeline.engine.start()
        policies, today = pipeline.policies_for([]), datetime.now(UTC).date()
        bench = Bench(
            pipeline.reader, StackChecker(pipeline.engine, policies, Baseline(), pipeline.settings, today)
        )
        rules = [rule for rule in policies.known_rules.values() if rule.remedies]
        unproven = {
            rule.id: set(range(len(rule.remedies))) - verified_remedies(bench, rule) for rule in rules
        }
    assert len(rules) >= 100
    assert {rule_id: left for rule_id, left in unproven.items() if left} == {}
