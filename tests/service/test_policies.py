"""The policies that the service keeps, and sends to its workers."""

import pickle

from policy_gate import Settings
from policy_gate.gate.pipeline import Pipeline
from policy_gate.service.metrics import Metrics
from policy_gate.service.policies import PolicyKeeper


def test_workers_are_sent_the_rules_undecoded():
    with Pipeline(Settings()) as pipeline:
        keeper = PolicyKeeper(pipeline, None, Metrics())
        keeper.start()
        keeper.stop()
    assert b"policy_gate.rego.reads.readset" not in keeper.current.pickled
    sent = pickle.loads(keeper.current.pickled).program.reads["obs-acl-public-read"]
    assert ("resources", "huaweicloud_obs_bucket", ("acl",)) in sent.attributes()
