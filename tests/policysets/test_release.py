"""Policy sets that the first release packed, pinned and signed, with its configs, waivers and reports."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.cli import gate

RELEASE = Path(__file__).with_name("release")


def holds(report, earlier):
    """Whether it has all that the earlier one had. Keys may have been added."""
    if isinstance(earlier, dict):
        return all(key in report and holds(report[key], value) for key, value in earlier.items())
    if isinstance(earlier, list):
        return len(report) == len(earlier) and all(map(holds, report, earlier))
    return report == earlier


@pytest.mark.parametrize("kind", ["pinned", "signed"])
def test_they_give_the_report_that_they_gave_then(tmp_path, kind):
    folder = shutil.copytree(RELEASE, tmp_path / "release")
    earlier = json.loads((RELEASE / f"{kind}-0.1.0.json").read_bytes())
    assert sorted(finding["status"] for finding in earlier["findings"]) == ["fail", "waived", "waived"]
    run = gate("check", "--config", f"{kind}-0.1.0.toml", "-f", "json", cwd=folder)
    assert run.status == 1
    assert [key for key in earlier if not holds(run.report[key], earlier[key])] == ["version"]
