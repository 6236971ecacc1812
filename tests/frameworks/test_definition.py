"""A framework's file, and how it is named."""

import pytest

from policy_gate.errors import UsageError
from policy_gate.frameworks.definition import load_frameworks
from tests.support.cli import bucket, gate, write
from tests.support.frameworks import ACME, FILES, check, statuses

# What is replaced, by what, and the line, message and hint that follow.
MISTAKES = [
    ('rules = ["vpc-name"]', 'rule = ["vpc-name"]', 17, "controls[1].rule: no such key", '"rules"'),
    ('title = "Networks are named"\n', "", 14, "controls[1].title: this key is required", None),
    ("rules = []\n", "", 24, "controls[3].rules: this key is required", None),
    ('rules = ["vpc-name"]', 'rules = "vpc-name"', 17, "controls[1].rules: expected a list", None),
    ('id = "N-1"', "id = 1.10", 15, "controls[1].id: Input should be a valid string", "quotes"),
    ('id = "B-1"', 'id = "S-1"', 20, 'controls[2].id: "S-1" is listed twice', None),
    ('"public-acl", "vpc-name"', '"vpc-name", "vpc-name"', 22, 'rules[1]: "vpc-name" is listed twice', None),
    ('["vpc-name"]\n', '["vpc-name"]\nfail_only = ["vpc-nam"]\n', 18, "is not among its rules", '"vpc-name"'),
    ("schema = 1", "schema = 2\nfuture = true", 1, "reads schema 1, not 2", "Upgrade"),
    ("schema = 1", "shema = 1", 1, "shema: no such key", '"schema"'),
    ("schema = 1\n", "", None, "schema: this key is required", None),
    ('id = "acme"', 'id = "pci-dss-4"', 2, '"pci-dss-4" is a built-in framework', "another id"),
    ('id = "acme"', 'id = "a b"', 2, "an id is made of letters", None),
    ('id = "acme"', "id = acme", 2, "Invalid TOML", None),
    ('2026.1"\n', '2026.1"\n[thresholds]\ndays = 3\n', 6, "must start with min_ or max_", "stricter"),
    ('2026.1"\n', '2026.1"\n[thresholds]\nmin_days = "3"\n', 6, "should be a valid integer", None),
    (ACME[ACME.index("[[controls]]") :], "controls = []", 6, "at least one control", None),
]


def load(text):
    [framework] = load_frameworks(["acme.toml"], lambda path: text.encode())
    return framework.definition


@pytest.mark.parametrize(("old", "new", "line", "message", "hint"), MISTAKES, ids=range(len(MISTAKES)))
def test_a_mistake_is_named_with_its_place(old, new, line, message, hint):
    with pytest.raises(UsageError) as raised:
        load(ACME.replace(old, new))
    assert (raised.value.file, raised.value.line) == ("acme.toml", line)
    assert message in raised.value.message
    assert hint in raised.value.hint if hint else raised.value.hint is None


def test_a_file_saved_on_windows_reads_the_same():
    assert load("\ufeff" + ACME.replace("\n", "\r\n")) == load(ACME)


def test_two_frameworks_cannot_share_an_id_but_one_can_be_named_twice():
    texts = {"a.toml": ACME, "b.toml": ACME.replace("2026.1", "2")}
    with pytest.raises(UsageError, match=r'b\.toml:2: id: a\.toml has the id "acme" too'):
        load_frameworks(list(texts), lambda path: texts[path.name].encode())
    assert len(load_frameworks(["mlps-3", "a.toml", "mlps-3", "./a.toml"], lambda path: ACME.encode())) == 2


@pytest.mark.parametrize(
    ("name", "message", "hint"),
    [
        ("PCI-DSS", 'There is no framework "PCI-DSS"', 'Did you mean "pci-dss-4"?'),
        ("../builtin/mlps-3", 'There is no framework "../builtin/mlps-3"', "must end in .toml"),
        ("absent.toml", "Cannot read the framework: No such file or directory", ""),
    ],
)
def test_a_wrong_name_exits_2(tmp_path, name, message, hint):
    run = check(tmp_path, {"main.tf": bucket("a")}, "--framework", name)
    [error] = run.report["errors"]
    assert (run.status, error["message"]) == (2, message)
    assert hint in (error["hint"] or "")


def test_a_path_in_the_config_starts_from_the_config(tmp_path):
    write(tmp_path, {**FILES, ".git/HEAD": "", "app/main.tf": bucket("a")})
    assert statuses(gate("check", "-f", "json", cwd=tmp_path / "app").report)["S-1"] == "fail"


@pytest.mark.parametrize("variable", ["POLICY_GATE_FRAMEWORKS", "POLICY_GATE_FRAMEWORK"])
def test_a_variable_names_several(tmp_path, monkeypatch, variable):
    monkeypatch.setenv(variable, "mlps-3,acme.toml")
    report = check(tmp_path, {"main.tf": bucket("a")}).report
    assert [(each["id"], each["builtin"]) for each in report["frameworks"]] == [
        ("mlps-3", True),
        ("acme", False),
    ]
