"""A variable file that a change commits is judged, and one that the job writes is not."""

import pytest

from tests.support.cli import bucket, gate, write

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


def test_another_secret_in_a_script_is_new(clone):
    def servers(*lines):
        server = 'resource "huaweicloud_compute_instance" "{}" {{\n user_data = "{}"\n}}\n'
        heads = {"known": "#!/bin/sh", "partly": "ID=${huaweicloud_vpc.v.id}"}
        text = "".join(server.format(name, "\\n".join([head, *lines])) for name, head in heads.items())
        return {"main.tf": text + 'resource "huaweicloud_vpc" "v" {}\n'}

    database, queue = "DB_PASSWORD=Xk29-fq7", "MQ_PASSWORD=Lm41-zr8"
    clone.propose({**START, **servers(database, queue)}, servers("reboot", queue))
    assert clone.review().report["change"]["new"] == []
    clone.commit(servers(database, "MQ_PASSWORD=Qw77-hh2"))
    assert [each["rule"] for each in clone.review().report["change"]["new"]] == ["ecs-user-data-secret"] * 2


def test_another_secret_within_a_value_or_as_a_fallback_is_new(clone):
    files = {
        "terraform.tfvars": 'db = { password = "dummy-Passw0rd", port = 3306 }\n',
        "main.tf": """variable "db" {}
variable "given" {}
resource "huaweicloud_identity_user" "u" { password = coalesce(var.given, "dummy-Passw0rd-2") }
resource "huaweicloud_csms_secret" "s" {
  secret_text = jsonencode({ seed = "dummy-Passw0rd-3", password = "kept-Passw0rd" })
}
""",
    }
    clone.propose(
        {**START, **files}, {name: "\n" + text.replace("3306", "1") for name, text in files.items()}
    )
    assert clone.review().report["change"]["new"] == []
    clone.commit({name: text.replace("dummy", "other") for name, text in files.items()})
    new = {each["rule"] for each in clone.review().report["change"]["new"]}
    assert new == {"committed-secret", "hardcoded-password", "csms-literal-secret"}


@pytest.mark.parametrize(
    "template",
    [
        'resource "huaweicloud_identity_user" "u" { password = "%s" }',
        'variable "a" {}\nresource "huaweicloud_identity_user" "u" { password = coalesce(var.a, "%s") }',
        'resource "huaweicloud_compute_instance" "s" { user_data = "DB_PASSWORD=%s" }',
        'variable "a" {}\nresource "null_resource" "n" {\nconnection { password = coalesce(var.a, "%s") }\n}',
        'provider "huaweicloud" { secret_key = "%s" }',
        'terraform {\n backend "s3" { secret_key = "%s" }\n}',
    ],
)
def test_a_baseline_excuses_only_the_secret_that_the_base_branch_has(clone, tmp_path, template):
    def status(main):
        clone.commit({"main.tf": main + "\n"})
        return clone.review("--baseline", tmp_path / "old.json").status

    clone.start({**START, "main.tf": template % "dummy-Passw0rd" + "\n"})
    assert gate("check", "-o", f"baseline={tmp_path / 'old.json'}", cwd=clone.folder).status == 1
    assert status("# Moved\n" + template % "dummy-Passw0rd") == 0
    assert status(template % "other-Passw0rd") == 1
    clone.git("branch", "--force", "main", clone.commit({"main.tf": 'variable "a" {}\n'}))
    assert status(template % "other-Passw0rd") == 1


@pytest.mark.parametrize("name", ["login", "db_password"])
def test_a_further_secret_in_an_output_is_new(clone, tmp_path, name):
    def files(text):
        variables = "".join(f'variable "{each}" {{ sensitive = true }}\n' for each in ("password", "token"))
        output = f'output "{name}" {{ value = nonsensitive("{text}") }}\n'
        return {"main.tf": variables + "locals { password = var.password }\n" + output}

    def statuses(text):
        clone.commit(files(text))
        return clone.review().status, gate("check", "--baseline", baseline, cwd=clone.folder).status

    baseline = tmp_path / "old.json"
    clone.start({**START, **files("a:${var.password}")})
    assert gate("check", "-o", f"baseline={baseline}", cwd=clone.folder).status == 1
    assert statuses("b:${local.password}") == (0, 0)
    assert statuses("a:${var.password}:${var.token}") == (1, 1)


@pytest.mark.parametrize("folder", ["app", "other"])
def test_a_secret_of_the_base_is_hidden_at_the_head(clone, folder):
    user = 'resource "huaweicloud_identity_user" "u" {\n name = "u"\n password = %s\n}\n'
    after = {"app/main.tf": None, f"{folder}/main.tf": user % '"other-Passw0rd-2" # was dummy-Secret-1'}
    run = clone.propose({"policy-gate.toml": "", "app/main.tf": user % '"dummy-Secret-1"'}, after).review()
    assert (run.status, "# was" in run.out, "dummy" in run.out) == (1, True, False)


def test_a_fixed_finding_does_not_show_what_the_change_marks_sensitive(clone):
    def stack(value, mark, acl):
        return f'variable "a" {{\n default = "{value}"\n {mark}\n}}\n' + bucket("b", acl)

    before = stack("public-read", "", "var.a")
    after = {
        "kept/main.tf": stack("public-read", "sensitive = true", '"private"'),
        "edited/main.tf": stack("private", "sensitive = true", "var.a"),
        "plain/main.tf": stack("private", "", "var.a"),
    }
    fixed = clone.propose(dict.fromkeys(after, before), after).review().report["change"]["fixed"]
    shown = {each["stack"]: "public-read" in str(each) for each in fixed}
    assert shown == {"kept": False, "edited": False, "plain": True}


def test_a_secret_is_not_shown_where_a_comment_repeats_it(clone):
    backend = 'terraform {\n backend "s3" {\n secret_key = "Qz7-dummy,dummy-9"\n}\n}\n'
    remarks = "# policy-gate:waive Qz7-dummy,dummy-9 is a test key\n"
    remarks += bucket("b", '"public-read" # Qz7-dummy,dummy-9')
    run = clone.propose({"main.tf": backend}, {"main.tf": backend + remarks}).review()
    assert (run.status, len(run.report["change"]["new_waivers"])) == (1, 1)
    assert "dummy" not in run.out + run.err


@pytest.mark.parametrize(("after", "status"), [('["alice-1"]', 0), ('["bobby-2"]', 1)])
def test_an_index_does_not_pass_to_another_secret_name(clone, after, status):
    counted = bucket("b", extra="count = length(var.all)\n").replace('= "b"', "= var.all[count.index]")

    def main(names):
        return {"main.tf": f'variable "all" {{\nsensitive = true\ndefault = {names}\n}}\n{counted}'}

    assert clone.propose(main('["alice-1", "bobby-2"]'), main(after)).review().status == status
