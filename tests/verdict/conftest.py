import pytest

from policy_gate import Settings
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.search.targets import Target
from policy_gate.verdict.baseline import Baseline
from tests.support.cli import write


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    """With the built-in rules."""
    with Pipeline(Settings()) as pipeline:
        policies = pipeline.compile_policies(pipeline.fetch_policies(None))

        def run(files, baseline=None):
            folder = write(
                tmp_path_factory.mktemp("stack"), files if isinstance(files, dict) else {"main.tf": files}
            )
            path = folder / "plan.json" if (folder / "plan.json").exists() else folder
            result = pipeline.run([Target("stack", str(path))], policies, baseline or Baseline())
            assert result.errors == []
            return result

        yield run
