from tests.support.opa import is_running
from tools.load_test import Load, TeamPolicy, grown
from tools.served import serving, wait_for


def test_no_wrong_verdict_and_no_growth_while_opa_is_killed_and_the_policies_change(tmp_path):
    policy = TeamPolicy(tmp_path)
    with serving(tmp_path, "-p", policy.path, "--refresh=0.1", "--workers=2") as served:
        tally, memory = Load(served, policy).disturbed(rounds=3, checks=24, clients=2)
        [opa] = wait_for(lambda: served.processes("opa"))
        policy.revise()
        wait_for(lambda: not is_running(opa.pid), 60)  # it would keep all that it has ever compiled
        assert served.metric("worker_restarts_total", reason="memory") == 0
    assert tally.wrong == []
    assert tally.revisions >= {1, 2, 3}
    assert {(200, "pass"), (200, "fail")} <= set(tally.answers)
    assert grown(memory) == []


def test_steady_growth_would_be_noticed():
    memory = [{"service": 80, "worker": 100 + 10 * number, "opa": 50} for number in range(3)]
    assert grown(memory) == ["worker"]
