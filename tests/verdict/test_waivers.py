from datetime import UTC, date, datetime

import pytest

from policy_gate.errors import GateError
from policy_gate.source import SourceFile
from policy_gate.verdict import waivers
from policy_gate.verdict.inline import read_inline_waivers
from tests.support.cli import PUBLIC_ACL_RULE, bucket, gate, write
from tests.support.project import notes, statuses

WAIVE = "# policy-gate:waive public-acl"


def waiver(address, extra=""):
    return f"[[waivers]]\nrule = 'public-acl'\naddress = '{address}'\nreason = 'A website'\n{extra}\n"


def test_an_inline_waiver_covers_only_what_it_stands_on_or_above(project):
    main = (
        f"{WAIVE} a website\n# more words\n{bucket('above')}"
        + bucket("next")
        + bucket("attribute", f'"public-read" {WAIVE} until={datetime.now(UTC).date()} ends tonight')
        + bucket("other_attribute", extra=f"  versioning = true {WAIVE} misplaced\n  quota = 1\n")
        + bucket("in_text", extra=f'  policy = "{WAIVE} only text"\n')
        + '// policy-gate:waive public-* the whole module\nmodule "a" { source = "./m" }\n'
        + 'module "b" { source = "./m" }\n'
    )
    run = project.check({"main.tf": main, "m/main.tf": bucket("inner")})
    assert statuses(run) == {
        "above": "waived",
        "next": "fail",
        "attribute": "waived",
        "other_attribute": "fail",
        "in_text": "fail",
        "module.a.inner": "waived",
        "module.b.inner": "fail",
    }
    assert notes(run).count("is unused") == 1
    waived = next(each for each in run.findings if each["resource"].endswith("above"))
    assert waived["waiver"] == {
        "reason": "a website",
        "until": None,
        "inline": True,
        "file": "main.tf",
        "line": 1,
    }
    assert not waived["blocking"]


def test_a_configured_waiver_reaches_down_to_one_instance(project):
    keys = '  for_each = toset(["a", "b"])\n'
    config = (
        waiver('huaweicloud_obs_bucket.one["a"]')
        + waiver("huaweicloud_obs_bucket.all")
        + waiver("*.elsewhere", "stack = 'envs/*'")
    )
    main = bucket("one", extra=keys) + bucket("all", extra=keys) + bucket("all_too") + bucket("elsewhere")
    run = project.check({"main.tf": main, "policy-gate.toml": config})
    assert {name for name, status in statuses(run).items() if status == "waived"} == {
        'one["a"]',
        'all["a"]',
        'all["b"]',
    }
    assert "*.elsewhere in the config is unused" in notes(run)


def test_a_waiver_with_a_star_is_tried_only_on_addresses_that_have_its_pieces(project, monkeypatch):
    tried, covers = [], waivers._covers
    monkeypatch.setattr(waivers, "_covers", lambda *given: tried.append(given) or covers(*given))
    config = "".join(waiver(f"huaweicloud_obs_bucket.a{n}*") + waiver(f"*.b{n}") for n in range(10))
    main = "".join(bucket(f"{letter}{n}") for n in range(10) for letter in "abc")
    run = project.check({"main.tf": main, "policy-gate.toml": config})
    assert {name[0] for name, status in statuses(run).items() if status != "waived"} == {"c"}
    assert len(tried) == 20


def test_a_run_whose_findings_are_all_waived_passes_and_keeps_them(project):
    run = project.run({"main.tf": f"{WAIVE} until=2999-01-01 a website\n{bucket('b')}"})
    assert run.status == 0
    assert "Waived until 2999-01-01: a website" in run.out


@pytest.mark.parametrize(
    ("comment", "config", "said"),
    [
        (f"{WAIVE} until=2020-01-31 long ago", "", "expired on 2020-01-31"),
        ("", waiver("*", "until = 2020-01-31"), "expired on 2020-01-31"),
        (f"{WAIVE} why", "waiver_policy.inline = false", "inline waivers are forbidden"),
        (f"{WAIVE} why", "waiver_policy.require_until = true", "needs an until date"),
        ("# policy-gate:waive * why", "waiver_policy.forbid = ['public-acl']", "forbidden"),
        ("", "waiver_policy.forbid = ['public-*']\n" + waiver("*"), "forbidden"),
        (WAIVE, "", "gives no reason"),
        ("# policy-gate:waive public-alc why", "", 'Did you mean "public-acl"'),
    ],
)
def test_a_waiver_that_does_not_hold_says_why(project, comment, config, said):
    run = project.check({"main.tf": f"{comment}\n{bucket('b')}", "policy-gate.toml": config})
    assert (run.status, statuses(run)) == (1, {"b": "fail"})
    assert said in notes(run) + str(run.findings[0]["hint"])


@pytest.mark.parametrize(
    "words",
    [
        "waive",
        "ignore a because",
        "waive a until=2027-03-31",
        "waive a until=2027-02-30 because",
        "waive a until=31/03/2027 because",
        "waive a untill=2027-03-31 because",
        "waive a expires=2027-03-31 because",
        "waive a until 2027-03-31 because",
        "waive a until = 2027-03-31 because",
        "waive a Until 2027-03-31 because",
        "waive a expires 2027-03-31 because",
        "waive a --until=2027-03-31 because",
        "waive a because (until=2027-03-31)",
        "waive a temporary, until 2027-02-30",
        "waive a temporary, until 03/04/2027",
        "waive a 公开网站\uff0cuntil=2027-03-31",
    ],
)
def test_a_malformed_waiver_never_becomes_an_endless_one(words):
    [found] = read_inline_waivers(SourceFile("main.tf", f"\n# policy-gate:{words}\na = 1\n"))
    assert isinstance(found, GateError)
    assert found.line == 2


@pytest.mark.parametrize(
    ("words", "until"),
    [
        ("--until 2027-03-31 a website", date(2027, 3, 31)),
        ("temporary, until 2027-03-31.", date(2027, 3, 31)),
        ("a website (expires on 2027-03-31)", date(2027, 3, 31)),
        ("临时\uff0c截至2027-03-31", date(2027, 3, 31)),
        ("until=2028-01-01 private until 2027-03-31", date(2028, 1, 1)),
        ("temporary, until 2027/3/31", date(2027, 3, 31)),
        ("temporary, until 31st March 2027", date(2027, 3, 31)),
        ("temporary, until Mar 31, 2027", date(2027, 3, 31)),
        *(
            (words, date(2027, 3, 31))
            for words in (
                *("截止2027年3月31日", "截止日期 2027-03-31", "有效期至 2027-03-31", "2027年3月31日到期"),
                *("a, expires at 2027-03-31", "a, expiry date: 2027-03-31", "valid through 2027-03-31"),
                *("有效期至 2027 年 3 月 31 日", "a, until 31-Mar-2027", "a, until 2027-Mar-31"),
                *("a, until 20270331", "a, until Mar 31,2027", "a, until and including 2027-03-31"),
                *("deadline 2030-06-01, waived until 2027-03-31", "有效期 2026-01-01 至 2027-03-31"),
                *("a, until Wednesday, 2027-03-31", "a, until the 31st of March 2027"),
            )
        ),
        ("for the vendor,\n# until 2027-03-31.", date(2027, 3, 31)),
        ("for the vendor, until\n// 2027-03-31", date(2027, 3, 31)),
        ("for\n# the vendor\n# only until=2027-03-31", date(2027, 3, 31)),
        ("for ever\nb = 2\n# until 2027-03-31", None),
        ("kept until 1.2.3 is out", None),
        ("2026-03-31 approved", None),
        ("the contract expired 2025-03-01", None),
        ("until the CDN is ready, agreed on 2026-03-31", None),
    ],
)
def test_an_end_that_the_reason_states_is_the_waivers_end(words, until):
    [found] = read_inline_waivers(SourceFile("main.tf", f"# policy-gate:waive a {words}\na = 1\n"))
    assert found.until == until


def test_the_date_may_follow_the_reason_in_a_block_comment_with_crlf():
    text = "/* policy-gate: waive a 临时 until=2027-03-31 */\r\n\r\na = 1\r\n"
    [found] = read_inline_waivers(SourceFile("main.tf", text))
    assert (found.reason, found.until, found.subject_line) == ("临时", date(2027, 3, 31), 3)


def test_a_waiver_on_a_modules_argument_covers_only_what_that_argument_sets(project):
    child = 'variable "a" {}\nvariable "b" {}\n' + bucket("a", "var.a") + bucket("b", "var.b")
    call = 'module "{}" {{\n  source = "./m"\n  {}\n  a = "public-read"\n  b = "public-read"\n}}\n'
    main = call.format("waived", f"{WAIVE} a website") + call.format("other", "")
    run = project.check({"main.tf": main, "m/main.tf": child})
    assert [name for name, status in statuses(run).items() if status == "waived"] == ["module.waived.a"]


POOLED = [
    'formatlist("%s", concat(var.a, var.b))[1]',
    'split(",", "${var.a[0]},${var.b[0]}")[1]',
    "keys(transpose({ a = var.a, b = var.b }))[1]",
    "chunklist(concat(var.a, var.b), 1)[1][0]",
    "jsondecode(jsonencode({ a = var.a, b = var.b })).b[0]",
    'jsondecode(templatefile("${path.module}/t", { a = var.a, b = var.b }))[1]',
    'trimprefix(join("", flatten([var.a, var.b])), "private")',
    'length(var.a) > 0 ? formatlist("%s", concat(var.a, var.b))[1] : ""',
    "concat(var.a, var.u, var.b)[2]",
]
SET_BY_A = ['"${var.a[0]}${substr(var.b[0], 0, 0)}"', 'formatlist("%s", concat(var.a, var.none))[0]']
SET_BY_A += ['var.a[0] == "" ? "private" : "public-read"', "concat(var.a, var.b)[0]"]


def test_a_waiver_on_one_of_the_arguments_that_may_have_set_a_value_is_not_enough(project):
    def call(name, source, a, on_b=""):
        rest = f'b = ["public-read"] {on_b}\n none = []\n u = var.u {on_b}\n'
        return f'module "{name}" {{\n source = "./{source}"\n a = ["{a}"] {WAIVE} Why\n {rest}}}\n'

    def module(expressions):
        variables = "".join(f'variable "{name}" {{}}\n' for name in ("a", "b", "u", "none"))
        return variables + "".join(bucket(f"b{n}", each) for n, each in enumerate(expressions))

    main = 'variable "u" {}\n' + call("one", "m", "private") + call("plain", "n", "public-read")
    main += call("all", "m", "private", f"{WAIVE} until=2999-01-01 Why")
    main += call("empty", "o", "").replace('[""]', "[]")
    files = {"m/main.tf": module(POOLED), "n/main.tf": module(SET_BY_A), "m/t": '["${a[0]}", "${b[0]}"]'}
    files["o/main.tf"] = module([POOLED[0].replace("[1]", "[0]")])
    run = project.check({"main.tf": main, **files})
    assert len(run.findings) == 2 * len(POOLED) + len(SET_BY_A) + 1
    for each in run.findings:
        call_name = each["resource"].split(".")[1]
        assert (each["status"] == "waived") == (call_name in ("all", "plain")), each["resource"]
        if call_name == "one" and not each["undecided"]:
            assert "may also come from module.one.b:" in each["hint"]
        elif call_name == "all":
            assert each["waiver"]["until"] == "2999-01-01"
    assert "unused" not in notes(run)


def test_a_rule_can_forbid_waivers_itself(project):
    rule = PUBLIC_ACL_RULE.replace("#   id:", "#   waivable: false\n#   id:")
    files = {"rules/public_acl.rego": rule, "policy-gate.toml": waiver("*")}
    run = project.check({**files, "main.tf": f"{WAIVE} a website\n{bucket('b')}"})
    assert (run.status, notes(run).count("waivers are forbidden for that rule")) == (1, 2)
    assert project.check({"rules/public_acl.rego": rule.replace("false", "never")}).status == 2


@pytest.mark.parametrize(
    ("files", "arguments"),
    [
        ({"rules/other.rego": 'package other\ndeny contains "x" if false'}, ["--select", "other"]),
        ({"main.tf": "= oops"}, []),
    ],
)
def test_a_waiver_is_not_called_unused_when_its_rule_did_not_look(project, files, arguments):
    run = project.check({"main.tf": bucket("b"), "policy-gate.toml": waiver("*"), **files}, *arguments)
    assert run.report["stacks"]
    assert "unused" not in notes(run)


def test_an_address_without_keys_covers_every_instance_of_its_modules(project):
    main = 'module "m" {\n  source = "./m"\n  for_each = toset(["a", "b]"])\n}\n'
    config = waiver("module.m.huaweicloud_obs_bucket.b")
    run = project.check({"main.tf": main, "m/main.tf": bucket("b") + bucket("c"), "policy-gate.toml": config})
    waived = {name for name, status in statuses(run).items() if status == "waived"}
    assert waived == {'module.m["a"].b', 'module.m["b]"].b'}


def test_a_comment_may_list_rules_and_a_shared_modules_mistake_is_told_once(project):
    module = f"{WAIVE},other a website\n{bucket('listed')}{WAIVE}, other\n{bucket('spaced')}"
    call = 'module "m" { source = "../m" }\n'
    run = project.check({"m/main.tf": module, "a/main.tf": call, "b/main.tf": call}, "-r")
    assert statuses(run) == {"module.m.listed": "waived", "module.m.spaced": "fail"}
    assert [notes(run).count(text) for text in ("Malformed", "other names no known rule")] == [1, 1]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("between", "reason"),
    [
        (
            '# resource "a" "site" {\n#   acl = "public-read"\n# }\n\n\n# Payroll\n',
            "commented-out code follows",
        ),
        ('/*\nresource "a" "site" {\n}\n*/\n', "commented-out code follows"),
        ('// acl = "public-read"\n', "commented-out code follows"),
        ("\n", "a blank line follows"),
        ("# more words\n  \n", "a blank line follows"),
    ],
)
def test_a_waiver_that_is_cut_off_does_not_slide_to_the_next_block(project, between, reason, newline):
    main = f"{WAIVE} a website\n{between}{bucket('payroll')}".replace("\n", newline)
    run = project.check({"main.tf": main.encode()})
    assert statuses(run) == {"payroll": "fail"}
    assert f"The waiver of public-acl is unused: {reason}" in notes(run)
    assert reason in run.findings[0]["hint"]


def test_a_waiver_that_outlives_its_attribute_does_not_cover_the_block(project):
    run = project.check({"main.tf": bucket("b", extra=f"  {WAIVE} for an attribute that is gone\n")})
    assert statuses(run) == {"b": "fail"}
    assert "is unused: no block or attribute follows it" in notes(run)


@pytest.mark.parametrize(
    ("argument", "waived"),
    [
        ("{ a = P HERE\n b = P\n c = P\n}", "a"),
        ("{\n a = P\n b = P HERE\n c = P\n}", "b"),
        ("{\n a = P\n b = P\n c = P } HERE", "c"),
        ("{ a = P, b = P HERE\n c = P\n}", "ab"),
        ("merge({ a = P }, HERE\n { b = P, c = P })", "a"),
        ('zipmap(["a", "b", "c"], [P, HERE\n P, P])', "a"),
        ("{ a = P, b = P, c = P } HERE", "abc"),
        ("tomap({ HERE\n a = P\n b = P\n c = P\n})", "abc"),
        ("{\n a = P\n b = P\n c = P\n} HERE", "abc"),
        ("{\n a = P\n HERE\n b = P\n c = P\n}", "b"),
        ("{\n a = P\n b = P\n HERE\n c = P }", "c"),
        ("merge({ a = P, b = P },\n HERE\n { c = P })", "c"),
        ("merge(\n HERE\n {\n a = P\n b = P\n },\n { c = P })", "ab"),
        ("merge({ a = P, b = P }, {\n HERE\n c = P\n})", "c"),
        ("merge(\n HERE\n # { d = P },\n { a = P },\n { b = P, c = P })", ""),
    ],
)
def test_a_waiver_beside_one_of_several_items_covers_only_that(project, argument, waived):
    argument = argument.replace("P", '"public-read"').replace("HERE", f"{WAIVE} A website")
    module = 'variable "o" {}\n' + bucket("b", "each.value", "for_each = var.o\n")
    run = project.check(
        {"main.tf": f'module "m" {{\n source = "./m"\n o = {argument}\n}}\n', "m/main.tf": module}
    )
    found = {each["resource"][-3]: each["status"] for each in run.findings}
    assert found == {name: "waived" if name in waived else "fail" for name in "abc"}


def test_so_does_one_in_a_resources_own_list(tmp_path):
    protocols = 'protocols = ["TLSv1.1", # policy-gate:waive elb One old client\n "TLSv1"]'
    write(tmp_path, {"main.tf": f'resource "huaweicloud_elb_security_policy" "p" {{\n{protocols}\n}}\n'})
    run = gate("check", "-f", "json", "--select", "elb-custom-policy-weak-tls", cwd=tmp_path)
    assert {each["path"][1]: each["status"] for each in run.findings} == {0: "waived", 1: "fail"}


ITEMS = ['{ a = "b" },', "{", '"a b", # Why', '"a"', "22", "null", "var.a", "x,", "f(a, b)", "f(", 'a: "b"']
ITEMS += ["[for a in b : a],", "(var.a) = 1", 'var.a ? "b" : "c"', "a_b.c[0].id,", "<<EOT"]
REMARKS = [
    "See the ticket",
    "SEC-12",
    "Owner: alice",
    "(see below)",
    "[SEC-12] agreed",
    "e.g. this",
    "Yes, sadly",
]
REMARKS += ["var.a is set by them", "https://example.com/a", "", "-----", "网站"]


@pytest.mark.parametrize("line", ITEMS + REMARKS)
def test_a_commented_out_item_cuts_a_waiver_off_and_a_remark_does_not(line):
    [waiver] = read_inline_waivers(SourceFile("main.tf", f"a = [\n {WAIVE} Why\n # {line}\n 1,\n 2,\n]\n"))
    assert bool(waiver.cut_off) == (line in ITEMS)


def test_above_a_block_what_looks_like_an_item_is_a_remark():
    [waiver] = read_inline_waivers(SourceFile("main.tf", f"{WAIVE} Why\n# example.com\nlocals {{}}\n"))
    assert not waiver.cut_off


@pytest.mark.parametrize(("address", "left"), [("provider.huaweicloud", 1), ("provider.huaweicloud*", 0)])
def test_a_waiver_for_a_provider_does_not_cover_its_aliases(tmp_path, address, left):
    main = "".join(
        f'provider "huaweicloud" {{\n{each}\ninsecure = true\n}}\n' for each in ("", 'alias = "b"')
    )
    config = f'[[waivers]]\nrule = "provider-insecure-tls"\naddress = "{address}"\nreason = "A lab"\n'
    run = gate("check", "-f", "json", cwd=write(tmp_path, {"main.tf": main, "policy-gate.toml": config}))
    assert [each["status"] for each in run.findings].count("fail") == left
    assert len(run.findings) == 2


@pytest.mark.parametrize(
    ("pattern", "address", "covered"),
    [
        ("a.*logs", 'a.logs["x.y"]', True),
        ("a.*logs", 'a.data["app-logs.acme.com"]', False),
        ("a.*logs", 'a.data["logs[0]"]', False),
        ("module.*logs", 'module.app_logs["x"].a.b', True),
        ("module.*logs", 'module.app["logs.x"].a.b', False),
        ("*.huaweicloud", "provider.huaweicloud.other", False),
    ],
)
def test_an_address_ends_where_a_name_or_a_key_does(pattern, address, covered):
    assert waivers._covers(pattern, address) == covered
