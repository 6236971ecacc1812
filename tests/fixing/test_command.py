"""What `fix` verifies, writes and says, and what `check` offers."""

import json
import stat
import subprocess

import pytest

from policy_gate.fixing import command
from tests.support.cli import gate, write

BUCKET = 'resource "huaweicloud_obs_bucket" "a" {\n  bucket = "a"\n  acl    = "public-read"\n}\n'
VERSIONED = BUCKET.replace("}", "\n  versioning = true\n}")
BOTH = "obs-versioning,obs-acl-public-read"


def rule(name, test, remedy="", severity="high", path="input"):
    remedy = remedy and f"#   remedy: {{in_place: true, {remedy}}}\n"
    return {
        f"rules/{name}.rego": f"# METADATA\n# custom:\n#   severity: {severity}\n{remedy}package {name}\n"
        f'deny contains {{"resource": r.address, "path": "{path}", "message": "no"}} if {{\n'
        f"  some r in input.resources.terraform_data\n  {test}\n}}\n"
    }


RULES = {
    **rule("stays", "r.values.input in {1, 2}", "set: {input: 2}"),
    **rule("leads", "r.values.input == 4", "set: {input: 5}"),
    **rule("blocks", "r.values.input == 5"),
    **rule("first", "r.values.input == 6", "set: {input: 7}"),
    **rule("second", "r.values.input == 7", "set: {input: 8}", "low"),
    **rule("misspelt", "r.values.input == 9", "set: {imput: 1}"),
    **rule("doubts", "r.values.input == 10", "set: {input: 11}"),
}
RULES["rules/doubts.rego"] += (
    'deny contains {"resource": r.address, "message": "no"} if {\n'
    "  some r in input.resources.terraform_data\n"
    '  r.values.input == 11\n  r.values.triggers_replace == "x"\n}\n'
)


def data(number):
    return f'resource "terraform_data" "n{number}" {{\n  input = {number}\n  triggers_replace = var.x\n}}\n'


def test_only_the_fixes_that_hold_are_kept(repository):
    files = {f"n{number}.tf": data(number) for number in (1, 4, 6, 9, 10)}
    done = repository.fix({**RULES, **files, "x.tf": 'variable "x" {}'}, "*", "-p", "rules")
    assert done.changed == {"n6.tf": data(6).replace("= 6", "= 8")}
    assert {each["rule"]: each["unfixable"] for each in done.findings} == {
        "stays": "The rule would still fail: no",
        "leads": "Then blocks would block on terraform_data.n4 in the stack.",
        "misspelt": "A terraform_data has no argument imput.",
        "doubts": "The rule would be undecided.",
    }
    assert (done.status, [each["rule"] for each in done.report["fixed"]]) == (1, ["first", "second"])
    assert repository.fix({}, "*", "-p", "rules").changed == {}


def test_unsafe_fixes_are_held_back_and_explained(repository):
    done = repository.run("fix", {"main.tf": BUCKET}, "--select", f"{BOTH},obs-multi-az")
    assert (done.status, repository.contents()) == (1, {"main.tf": VERSIONED})
    assert (
        "Fixed 1 finding in 1 file:\n  obs-versioning  huaweicloud_obs_bucket.a  Set versioning = true"
        in done.out
    )
    assert "Held back 2 fixes, which need --unsafe:" in done.out
    assert "Changing multi_az replaces an existing huaweicloud_obs_bucket." in done.out
    done = repository.fix({"policy-gate.toml": "unsafe = true\n"}, BOTH)
    assert (done.status, done.changed) == (0, {"main.tf": VERSIONED.replace("public-read", "private")})


def test_what_is_waived_stays_and_what_is_in_the_baseline_is_fixed(repository):
    waived = "# policy-gate:waive obs-acl-public-read website\n" + BUCKET.replace("read", "read-write")
    done = repository.fix({"main.tf": waived}, "obs-acl-*", "--unsafe")
    assert done.changed == {}
    assert done.reasons[0].startswith("It would undo what is waived for obs-acl-public-read")
    repository.run("check", {}, "-o", "baseline=b.json")
    assert (
        "versioning = true" in repository.fix({}, "obs-versioning", "--baseline", "b.json").changed["main.tf"]
    )


def test_check_offers_a_fix_and_does_not_call_it_verified(repository):
    outputs = ("-o", "json=a.json", "-o", "sarif=a.sarif")
    done = repository.run("check", {"main.tf": BUCKET}, "--select", BOTH, *outputs)
    assert "`policy-gate fix --unsafe` will try this at main.tf:3." in done.out
    assert "fixes to try for 2 findings (1 only with --unsafe)" in done.out
    files = repository.contents()
    fix = next(each["fix"] for each in json.loads(files["a.json"])["findings"] if each["blocking"])
    edit = {"file": "main.tf", "line": 3, "column": 12, "end_line": 3, "end_column": 25, "text": '"private"'}
    assert (fix["edits"], fix["unsafe"], fix["verified"]) == ([edit], True, False)
    [offered] = next(
        each for each in json.loads(files["a.sarif"])["runs"][0]["results"] if "acl" in each["ruleId"]
    )["fixes"]
    region = {"startLine": 3, "startColumn": 12, "endLine": 3, "endColumn": 25}
    assert offered["artifactChanges"][0]["replacements"] == [
        {"deletedRegion": region, "insertedContent": {"text": '"private"'}}
    ]
    assert offered["description"]["text"].endswith("Not verified.")


def test_check_stops_proposing_at_the_limit_and_fix_does_not(repository):
    files = {"main.tf": BUCKET, "policy-gate.toml": "[limits]\nproposals = 1\n"}
    done = repository.run("check", files, "--select", BOTH, "-f", "json")
    assert [each["rule"] for each in done.findings if each["fix"]] == ["obs-acl-public-read"]
    assert done.report["warnings"][0]["message"] == "Fixes were looked for in only 1 of 2 findings"
    assert repository.fix({}, BOTH).changed == {"main.tf": VERSIONED}


def test_the_patch_gives_what_the_fix_writes(repository):
    name = 'a b/云 "x".tf'
    content = b"\xef\xbb\xbf" + BUCKET.rstrip().replace("\n", "\r\n").encode()
    path = write(repository.folder, {name: content}) / name
    done = repository.run("fix", {}, "--diff", "--unsafe", "-o", "json=../a.json", cwd=path.parent)
    assert (done.status, path.read_bytes()) == (1, content)
    assert done.err.startswith("The patch fixes 5 findings in 1 file:")
    report = json.loads((path.parent.parent / "a.json").read_text())
    assert [each["fix"]["verified"] for each in report["findings"] if each["fix"]] == [True] * 5
    subprocess.run(["git", "apply"], input=done.out.encode(), cwd=path.parent, check=True)
    patched = path.read_bytes()
    assert repository.run("fix", {name: content}, "--unsafe", cwd=path.parent).status == 0
    assert path.read_bytes() == patched
    assert patched.startswith(content[:40])
    assert patched.count(b"\n") == patched.count(b"\r\n")


def test_a_patch_for_a_folder_elsewhere_starts_from_that_folder(tmp_path):
    write(tmp_path, {"here/x": "", "there/a/main.tf": BUCKET})
    done = gate("fix", "-r", "../there", "--diff", "--select", "obs-versioning", cwd=tmp_path / "here")
    assert done.out.startswith("diff --git a/a/main.tf b/a/main.tf\n")


def test_no_secret_is_in_a_patch_or_a_report(repository):
    main = 'variable "on" {}\nvariable "db_password" {}\n' + BUCKET.replace("}", "  versioning = var.on\n}")
    secret = 'db_password = "hunter2hunter2"\n'
    arguments = ("--diff", "--select", "obs-versioning", "-o", "json=a.json", "-o", "sarif=a.sarif")
    apart = repository.run(
        "fix", {"main.tf": main, "terraform.tfvars": f"{secret}on = false\n\n{secret[3:]}"}, *arguments
    )
    assert apart.out.endswith("@@ -2,2 +2,2 @@\n-on = false\n+on = true\n \n")
    subprocess.run(["git", "apply"], input=apart.out.encode(), cwd=repository.folder, check=True)
    files = repository.contents()
    beside = repository.run("fix", {"terraform.tfvars": f"on = false\n{secret}"}, *arguments)
    assert (beside.out, "A patch would show a secret" in beside.err) == ("", True)
    assert "hunter2" not in apart.err + beside.err + files["a.json"] + files["a.sarif"]


def test_no_secret_that_yaml_spreads_over_lines_is_in_a_patch(repository):
    secrets = [
        "password: |\n  hunter2\n\n  hunter2\n",
        "tls: >- # folded\n  hunter2\n",
        "db_password:\n  prod: hunter2\n",
        "api_token:\n- hunter2\n",
        "env:\n  - name: DB_PASSWORD\n    value: hunter2\n",
        "env:\n  - value: hunter2\n    name: DB_PASSWORD\n",
        "env:\n- value:\n    hunter2\n# rotated yearly\n  'name': DB_PASSWORD\n",
        "env:\n  - {value: hunter2, name: DB_PASSWORD}\n",
        "env:\n  - {name: DB_PASSWORD, value: hunter2}\n",
        "url: postgres://app:hunter2@db/shop\n",
        "run:\n  - mysql -uroot -phunter2\n",
    ]
    main = BUCKET.replace("}", '  versioning = yamldecode(file("a.yaml")).keep\n}')
    files = {f"{number}/main.tf": main for number in range(len(secrets))}
    files |= {f"{number}/a.yaml": f"{text}a: 1\nkeep: false\nb: 2\n" for number, text in enumerate(secrets)}
    done = repository.run("fix", files, "-r", "--diff", "--select", "obs-versioning")
    assert done.out.count(" a: 1\n-keep: false\n+keep: true\n b: 2\n") == len(secrets)
    assert "hunter2" not in done.out + done.err
    subprocess.run(["git", "apply"], input=done.out.encode(), cwd=repository.folder, check=True)


def test_no_value_that_stands_before_its_secret_name_is_in_a_patch(repository):
    main = BUCKET.replace("}", "  versioning = %s\n}")
    files = {
        "json/main.tf": main % 'jsondecode(file("a.json")).keep',
        "json/a.json": json.dumps({"keep": False, "env": {"value": "hunter2", "name": "TOKEN"}}, indent=1),
        "hcl/main.tf": main % "local.keep",
        "hcl/a.tf": 'locals {\n keep = false\n env = {\n  value = "hunter2"\n  name = "DB_PASSWORD"\n }\n}\n',
    }
    done = repository.run("fix", files, "-r", "--diff", "--select", "obs-versioning")
    assert done.out.count("true") == 2
    assert "hunter2" not in done.out + done.err


def test_a_file_keeps_its_mode_and_a_link_stays_a_link(repository):
    real = write(repository.folder, {"shared/bucket.txt": BUCKET}) / "shared/bucket.txt"
    real.chmod(0o640)
    (repository.folder / "main.tf").symlink_to("shared/bucket.txt")
    assert repository.fix({}, "obs-versioning").changed == {"shared/bucket.txt": VERSIONED}
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert (repository.folder / "main.tf").is_symlink()


def test_a_read_only_file_is_an_error(repository):
    (write(repository.folder, {"main.tf": BUCKET}) / "main.tf").chmod(0o444)
    done = repository.fix({}, "obs-versioning")
    assert (done.status, done.changed, done.report["fixed"]) == (2, {}, [])
    assert done.report["errors"][0]["message"] == "The fixes cannot be written: the file is read-only"


def test_a_file_that_changed_meanwhile_is_left_alone(repository, monkeypatch):
    write_together = command.write_together

    def after_an_edit(*arguments):
        write(repository.folder, {"a/main.tf": f"# mine\n{BUCKET}"})
        write_together(*arguments)

    monkeypatch.setattr(command, "write_together", after_an_edit)
    done = repository.fix({"a/main.tf": BUCKET, "b/main.tf": BUCKET}, "obs-versioning", "-r")
    assert (done.status, done.changed) == (2, {"a/main.tf": f"# mine\n{BUCKET}", "b/main.tf": VERSIONED})
    assert done.report["errors"][0]["message"] == "The file changed while the fixes were tried"


@pytest.mark.parametrize("arguments", [["-"], ["--diff", "-f", "json"]])
def test_what_cannot_be_done_is_refused(repository, arguments):
    assert repository.run("fix", {"main.tf": BUCKET}, *arguments).status == 2
    assert repository.contents() == {"main.tf": BUCKET}
