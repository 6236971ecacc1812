"""Each folder under stacks/ gives the values that OpenTofu planned for it, as recorded in stacks.json."""

import json
from pathlib import Path

import pytest

from tests.support.stacks import comparable, inputs_of, valid_stack

HERE = Path(__file__).parent
PLANNED = json.loads((HERE / "stacks.json").read_text("utf-8"))


@pytest.mark.parametrize("name", sorted(path.name for path in (HERE / "stacks").iterdir()))
def test_values_equal_the_plan(name):
    folder = HERE / "stacks" / name
    files = {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }
    assert comparable(inputs_of(valid_stack(files))) == comparable(PLANNED[name])
