"""No failure, waiver, baseline or severity lets an undecided value through."""

import pytest

from tests.support.cli import bucket
from tests.support.project import notes

OPEN = 'variable "open" {}\n'
HEAD = 'deny contains {"resource": r.address, "path": [%s], "message": "bad"%s} if {\n'
EACH = "some r in input.resources.huaweicloud_obs_bucket\n"
VERSIONING = HEAD % ('"versioning"', "") + EACH + "not r.values.versioning\n}\n"


def acl_rule(extra=""):
    return HEAD % ('"acl"', extra) + EACH + 'r.values.acl == "public-read"\n}\n'


def rules(text, severity="high"):
    return {"rules/public_acl.rego": f"# METADATA\n# custom: {{severity: {severity}}}\npackage r\n{text}"}


def summary(run):
    return run.status, sorted((each["status"], *each["path"]) for each in run.findings)


def template(acl, extra="  versioning = false\n"):
    return {"main.tf": OPEN + bucket("b", acl, extra)}


def test_waiving_a_failure_uncovers_the_unknown_behind_it(project):
    run = project.check(rules(VERSIONING + acl_rule()) | template("var.open"))
    assert summary(run) == (1, [("fail", "versioning")])
    assert [each["path"] for each in run.findings[0]["conceals"]] == [["acl"]]
    waived = template("var.open", "  versioning = false # policy-gate:waive r It is scratch\n")
    assert summary(project.check(waived)) == (1, [("unknown", "acl"), ("waived", "versioning")])


@pytest.mark.parametrize("form", ["baseline", "json"])
def test_a_baseline_excuses_only_the_unknowns_that_were_there(project, form):
    project.check(rules(VERSIONING + acl_rule()) | template('"private"'), "-o", f"{form}=known.json")
    run = project.check(template("var.open"), "--baseline", "known.json", "-o", f"{form}=later.json")
    assert summary(run) == (1, [("baselined", "versioning"), ("unknown", "acl")])
    project.check({}, "-o", f"{form}=open.json")
    for baseline in ("later.json", "open.json"):
        assert summary(project.check({}, "--baseline", baseline)) == (0, [("baselined", "versioning")])


@pytest.mark.parametrize(
    "grave",
    [
        acl_rule(', "severity": "critical"'),
        acl_rule()
        .replace("contains {", "contains object.union({")
        .replace("} if", '}, {"severity": "critical"}) if'),
        "# METADATA\n# custom: {severity: critical}\n" + acl_rule(),
    ],
)
def test_an_unknown_is_as_grave_as_the_failure_that_it_may_be(project, grave):
    run = project.check(rules(VERSIONING + grave, "low") | template("var.open"))
    assert (run.status, [each["severity"] for each in run.findings]) == (1, ["critical", "low"])


def test_a_rule_that_an_exception_switches_off_is_not_undecided(project):
    exception = 'exception contains [""] if input.resources[_][_].name == "b"\n'
    run = project.check(
        rules('exception contains ["other"]\n' + exception + acl_rule()) | template("var.open")
    )
    assert summary(run) == (0, [])
    [note] = run.report["warnings"]
    assert note["message"] == 'An exception switches rule r off for the whole stack "."'
    assert (note["location"]["file"], note["location"]["line"]) == ("rules/public_acl.rego", 5)


def test_a_literal_may_be_a_name_that_is_unknown(project):
    links = """import data.gate.tf
    deny contains tf.finding(r, [], "bad") if {
        some r in tf.resources("huaweicloud_obs_bucket")
        some _ in tf.referrers(r, "huaweicloud_obs_bucket", "logging.target_bucket")
    }
    deny_refs contains tf.finding(r, [], "bad") if {
        some r in tf.resources("huaweicloud_obs_bucket")
        some target in tf.refs(r, "logging.target_bucket")
        target.values.acl == "public-read"
    }"""
    text = OPEN + bucket("a", extra='logging { target_bucket = "logs" }\n') + bucket("b")
    run = project.check(rules(links) | {"main.tf": text.replace('bucket = "b"', "bucket = var.open")})
    assert {(each["rule"], each["status"], each["resource"][-1]) for each in run.findings} == {
        ("r", "unknown", "b"),
        ("r.deny_refs", "unknown", "a"),
    }
    assert summary(project.check({"main.tf": text})) == (0, [])


def test_a_stand_in_is_compared_with_further_instances_of_itself(project):
    bodies = [
        f"{EACH}count([o | some o in input.resources[r.type]; o.address != r.address]) > 0",
        f"{EACH}not alone(r)",
        "count(input.resources.huaweicloud_obs_bucket) > 3",
        "some i, a in input.resource_changes; some j, b in input.resource_changes; i < j; a.type == b.type",
        f"{EACH}some o in input.resources.huaweicloud_obs_bucket; not o.address == r.address",
    ]
    text = "alone(r) if every o in input.resources.huaweicloud_obs_bucket { o.address == r.address }\n"
    text += "".join(f'deny_{n} contains "bad" if {{\n{body}\n}}\n' for n, body in enumerate(bodies))
    run = project.check(rules(text) | template('"private"', "  count = var.open\n"))
    assert {each["rule"] for each in run.findings} == {f"r.deny_{n}" for n in range(len(bodies))}
    assert summary(project.check({}, "--var", "open=1")) == (0, [])


def test_a_rule_that_cannot_fire_for_a_misspelling_gets_a_warning(project):
    bodies = [
        "input.resources.huaweicloud_obs_buckt[_].values.acl",
        'some c in input.resource_changes; c.type == "huaweicloud_obs_bucket"; c.change.after.acll',
        f"{EACH}not r.name in input.context.parameters.unset",
        'data.gate.tf.parameter("optional", false)',
        "input.resources.huaweicloud_obs_bucket_inventory[_].values.x",
    ]
    text = "".join(f'deny contains "bad" if {{\n{body}\n}}\n' for body in bodies)
    said = notes(project.check(rules(text) | template('"private"'))).splitlines()
    expected = ['Did you mean "acl"?', 'Did you mean "huaweicloud_obs_bucket"?', 'the parameter "unset"']
    assert [part for line in said for part in expected if part in line] == expected
    assert len(said) == len(expected)


STAND_IN = 'variable "envs" { type = set(string) }\n' + bucket("b", '"private"', "  for_each = var.envs\n")
IN_MODULE = {
    "main.tf": (
        'variable "envs" { type = set(string) }\nmodule "m" {\n source = "./m"\n for_each = var.envs\n}'
    ),
    "m/main.tf": bucket("b", '"private"'),
}
CHANGE = "some r in input.resource_changes\n"


@pytest.mark.parametrize(
    ("files", "body"),
    [
        ({"main.tf": STAND_IN}, EACH + 'contains(r.address, "prod")'),
        ({"main.tf": STAND_IN}, EACH + 'r.address == `huaweicloud_obs_bucket.b["prod"]`'),
        ({"main.tf": STAND_IN}, EACH + 'r.address in {`huaweicloud_obs_bucket.b["prod"]`}'),
        ({"main.tf": STAND_IN}, EACH + 'contains(sprintf("%s", [r.address]), "prod")'),
        ({"main.tf": STAND_IN}, EACH + 'contains(json.marshal(r), "prod")'),
        (
            {"main.tf": STAND_IN},
            'some key, r in input.resources.huaweicloud_obs_bucket\ncontains(key, "prod")',
        ),
        ({"main.tf": STAND_IN}, CHANGE + 'r.index == "prod"'),
        ({"main.tf": STAND_IN}, 'some r in input.planned_values.root_module.resources\nr.index == "prod"'),
        (IN_MODULE, EACH + 'contains(r.module, "prod")'),
        (IN_MODULE, CHANGE + 'contains(r.module_address, "prod")'),
    ],
)
def test_the_key_of_a_stand_in_is_unknown(project, files, body):
    files = files | rules(HEAD % ("", "") + body + "\n}")
    assert summary(project.check(files, "--var", 'envs=["prod"]')) == (1, [("fail",)])
    assert summary(project.check({})) == (1, [("unknown",)])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('r.values.acl == "private"', (1, [("fail",)])),
        ('input.resources.huaweicloud_obs_bucket[r.address].values.acl == "private"', (1, [("fail",)])),
    ],
)
def test_a_stand_ins_address_still_names_it(project, body, expected):
    assert (
        summary(project.check({"main.tf": STAND_IN} | rules(HEAD % ("", "") + EACH + body + "\n}")))
        == expected
    )


PUBLIC = 'if input.resources.huaweicloud_obs_bucket[_].values.acl == "public-read"'


@pytest.mark.parametrize(
    ("rule", "severity"),
    [
        (f'deny := [{{"message": "a", "severity": "critical"}}] {PUBLIC}', "critical"),
        (f'deny := {{{{"message": "a", "severity": "high"}}}} {PUBLIC}', "high"),
        (
            f'deny contains object.union({{"severity": "low"}}, {{"message": '
            f'"a", "severity": "high"}}) {PUBLIC}',
            "critical",
        ),
        (
            'deny contains json.patch({"message": "a"}, [{"op": "add", '
            '"path": "severity", "value": "high"}]) ' + PUBLIC,
            "critical",
        ),
        (f'deny contains json.marshal("a") {PUBLIC}', "low"),
        (f'deny contains {{"msg": "a", "severity": "high"}} {PUBLIC}', "low"),
        (f'deny contains {{"msg": input.context.stack, "severity": "high"}} {PUBLIC}', "low"),
    ],
)
def test_an_unknown_is_as_severe_as_any_finding_that_the_rule_could_make(project, rule, severity):
    run = project.check(rules(rule, "low") | template("var.open"))
    assert [(each["status"], each["severity"]) for each in run.findings] == [("unknown", severity)]


@pytest.mark.parametrize(
    "name", ["pen_test.rego", "UPPER.REGO", "saved.rego.txt", ".hidden.rego", ".team/deep/a.rego"]
)
def test_a_rego_file_whose_rule_never_runs_is_named(project, name):
    run = project.check(
        {f"rules/{name}": 'package p\ndeny contains "always"', "main.tf": bucket("b", '"private"')}
    )
    assert [each["location"]["file"] for each in run.report["warnings"]] == [f"rules/{name}"]
    assert "never run" in notes(run)


@pytest.mark.parametrize(("key", "expected"), [("var.key", "unknown"), ('"there"', "fail")])
@pytest.mark.parametrize(
    "region", ["r.values.region", "input.providers.huaweicloud[r.provider].values.region"]
)
def test_a_provider_that_an_unknown_key_chooses_has_an_unknown_region(project, region, key, expected):
    rule = f"""package main
    deny contains r.address if {{\nsome r in input.resources.huaweicloud_obs_bucket\n{region} != "here"\n}}"""
    main = (
        'provider "huaweicloud" {\nalias = "by"\nfor_each = toset(["here", "there"])\nregion = each.key\n}\n'
    )
    main += 'variable "key" {}\n' + bucket("b", extra=f"provider = huaweicloud.by[{key}]\n")
    run = project.check({"rules/public_acl.rego": rule, "main.tf": main}, "--region", "here")
    assert (run.status, [each["status"] for each in run.findings]) == (1, [expected])
