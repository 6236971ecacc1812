import io
import zipfile

import pytest

from policy_gate.inputs.load import snapshot_of_bytes
from policy_gate.limits import Limits
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.variables import GivenVariables
from policy_gate.preflight import RULES, check_for_rfs
from policy_gate.terraform.provider.facts import ProviderFacts
from policy_gate.terraform.stack import evaluate_stack
from tests.support.stacks import snapshot_of


@pytest.fixture
def preflight():
    """The hits on a snapshot, or on a directory given as {path: text}."""

    def run(template, *options, region="cn-north-4"):
        snapshot = template if isinstance(template, Snapshot) else snapshot_of(template)
        given = GivenVariables(options=options)
        evaluation = check_for_rfs(
            snapshot, evaluate_stack(snapshot, given, facts=ProviderFacts()), given, region
        )
        assert evaluation.errors == []
        assert all(hit.rule in RULES for hit in evaluation.hits)
        return evaluation.hits

    return run


@pytest.fixture
def rules(preflight):
    """The rules that object, less their prefix; one that only warns ends in `?`."""

    def run(*arguments, **settings):
        hits = preflight(*arguments, **settings)
        return sorted(hit.rule.removeprefix("rfs-") + "?" * RULES[hit.rule].advisory for hit in hits)

    return run


@pytest.fixture
def zipped():
    def build(files, edit=bytes):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return snapshot_of_bytes("stack.zip", edit(buffer.getvalue()), Limits())

    return build
