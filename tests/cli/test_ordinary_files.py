"""Files as Windows, macOS and other locales make them give the clean files' verdict."""

import codecs

import pytest

from tests.support.archives import zip_of, zip_with_raw_name
from tests.support.cli import PUBLIC_ACL_RULE, bucket, gate, gate_process, write

FILES = {
    "main.tf": '# 存储桶\nvariable "acl" {}\n' + bucket("b", "var.acl"),
    "terraform.tfvars": '# 生产\nacl = "public-read"\n',
    "规则 rules/acl.rego": "# 规则\n" + PUBLIC_ACL_RULE,
    "policy-gate.toml": '# 配置\npolicies = ["规则 rules"]\n[rules.severity]\npublic-acl = "critical"\n',
}


def essence(run):
    found = [(each["rule"], each["severity"], each["location"]["line"]) for each in run.findings]
    return run.status, found


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.rstrip().encode(),
    ],
    ids=["bom", "crlf", "no-final-newline"],
)
def test_however_the_files_are_saved(tmp_path, save):
    write(tmp_path, {name: save(text) for name, text in FILES.items()})
    run = gate("check", "-f", "json", cwd=tmp_path)
    assert essence(run) == (1, [("public-acl", "critical", 5)])
    assert run.findings[0]["snippet"]["text"] == "  acl = var.acl"


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("encoding", "named"), [("utf-16", "UTF-16"), ("gbk", "GBK")])
def test_another_encoding_is_refused_by_name(tmp_path, name, encoding, named):
    write(tmp_path, {**FILES, name: FILES[name].encode(encoding)})
    run = gate("check", cwd=tmp_path)
    assert run.status == 2
    assert named in run.out
    assert name in run.out


@pytest.mark.parametrize("name", FILES)
def test_lines_that_end_in_cr_alone_are_not_taken_for_one_comment(tmp_path, name):
    run = gate("check", cwd=write(tmp_path, {**FILES, name: FILES[name].replace("\n", "\r").encode()}))
    assert run.status == 2
    assert "CR alone" in run.out


def test_chinese_names_in_a_locale_that_cannot_spell_them_and_with_no_home(tmp_path):
    files = {**FILES, "我的 栈/主.tf": FILES["main.tf"], "我的 栈/值.tfvars": FILES["terraform.tfvars"]}
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run = gate_process(
        *("check", "我的 栈", "--var-file", "我的 栈/值.tfvars", "-f", "json", "-o", "html=报告.html"),
        cwd=write(tmp_path, files),
        env={**locale, "HOME": "/dev/null", "XDG_CACHE_HOME": ""},
    )
    assert essence(run) == (1, [("public-acl", "critical", 5)])
    [finding] = run.findings
    assert (finding["stack"], finding["location"]["file"]) == ("我的 栈", "我的 栈/主.tf")
    assert "我的 栈/值.tfvars" in (tmp_path / "报告.html").read_text("utf-8")


CALL = 'module "m" { source = "./modules/m" }\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("A.ZIP", zip_of({"main.tf": CALL, "modules\\m\\main.tf": bucket("b")})),
        ("a.zip", zip_with_raw_name("存储.tf".encode("gbk"), bucket("b"), 0)),
        (
            "a.zip",
            zip_of({"a/main.tf": CALL, "a/modules/m/b.tf": bucket("b"), "__MACOSX/a/._main.tf": b"\0\5"}),
        ),
    ],
    ids=["backslashes", "gbk-name", "macos"],
)
def test_zips_from_windows_and_macos(project, name, content):
    assert essence(project.check({name: content}, name)) == (1, [("public-acl", "high", 3)])
    refused = project.check({}, name, "--target", "rfs", "--region", "cn-north-4").findings
    assert any(finding["rule"].startswith("rfs-zip-") for finding in refused)
