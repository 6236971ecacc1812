import pytest

from policy_gate import Settings
from policy_gate.gate.pipeline import Pipeline


@pytest.fixture(scope="module")
def library():
    with Pipeline(Settings()) as opened:
        yield opened, opened.compile_policies(opened.fetch_policies(None)).program
