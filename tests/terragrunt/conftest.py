import pytest

from tests.support.terragrunt import Live


@pytest.fixture
def live(tmp_path):
    return Live(tmp_path)
