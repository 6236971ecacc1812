"""A variable file that a change commits is judged, and one that the job writes is not."""

from tests.support.cli import write

START = {"policy-gate.toml": "", "main.tf": 'variable "db_password" {}\n'}
VALUES = {"terraform.tfvars": 'db_password = "dummy-Passw0rd"\n'}


def test_a_committed_secret_is_new_and_is_not_shown(clone):
    clone.start(START)
    clone.commit(VALUES)
    run = clone.review()
    assert [each["rule"] for each in run.report["change"]["new"]] == ["committed-secret"]
    assert "dummy" not in run.out + run.err


def test_the_jobs_own_file_may_hold_a_secret(clone):
    clone.start(START)
    clone.commit({"main.tf": START["main.tf"] + 'variable "name" {}\n'})
    write(clone.folder, VALUES)
    run = clone.review()
    assert (run.status, run.report["findings"]) == (0, [])


def test_another_secret_in_the_same_place_is_new(clone):
    user = 'resource "huaweicloud_identity_user" "u" {\n name = "u"\n password = "dummy-Passw0rd-2"\n}\n'
    provider = 'provider "huaweicloud" {\n secret_key = "dummy-key"\n}\n'
    files = {**VALUES, "main.tf": START["main.tf"] + user + provider}
    clone.propose({**START, **files}, {name: f"# Moved\n{text}" for name, text in files.items()})
    assert clone.review().report["change"]["new"] == []
    clone.commit({name: text.replace("dummy", "other") for name, text in files.items()})
    new = {each["rule"] for each in clone.review().report["change"]["new"]}
    assert new == {"committed-secret", "hardcoded-password", "provider-hardcoded-credentials"}
