"""The two halves of `policy-gate pr`, so that a change can be reviewed once and posted many times."""

import contextlib

from policy_gate.bot.forge import PullRequest
from policy_gate.bot.git.change import Revisions
from policy_gate.bot.post.comment import Comments
from policy_gate.bot.post.connect import connect
from policy_gate.bot.post.publish import publish
from policy_gate.bot.review import Request, review_change
from policy_gate.config.environment import Environment
from tests.support.clone import GIT_VARIABLES
from tests.support.fake_forge import TOKEN


def reviewed(clone, head="change"):
    environment = Environment({**Environment.of_process().variables, **GIT_VARIABLES})
    with contextlib.chdir(clone.folder):
        return review_change(Request(Revisions("main", head=head)), environment, lambda step: None)


def post(fake, outcome, label=None):
    """Returns the warnings."""
    named = PullRequest(fake.api_url(), fake.repo, 7)
    forge, _ = connect(fake.name, named, Environment({"POLICY_GATE_FORGE_TOKEN": TOKEN}), is_preview=False)
    return [each.message for each in publish(forge, outcome, Comments(outcome, forge, label)).problems]
