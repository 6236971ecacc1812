"""Which sets are taken for a hook."""

import pytest

from tests.deploy.hooks.conftest import HOOK
from tests.support.archives import tar_of, zip_of
from tests.support.cli import PUBLIC_ACL_RULE, write

HEAD = "package policy\n\nimport rego.v1\n\n"


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"hook.rego": PUBLIC_ACL_RULE}, "no hook_result in the package policy"),
        (
            {"hook.rego": HOOK.replace("package policy", "package guard") + 'deny contains "x" if input.x'},
            "no hook_result",
        ),
        ({"more.rego": HEAD + "helper := data.gate"}, "needs data.gate, which the gate provides"),
        ({"more.rego": HEAD + "helper := data.conftest.file"}, "needs data.conftest"),
        ({"more.rego": HEAD + "#" * 2**20}, "size in bytes is 1,048,"),
        ({f"{number}/data.json": "{}" for number in range(100)}, "number of files is 101"),
        ({"more.rego": HEAD + 'x := http.send({"url": input.url})'}, "http.send is not allowed"),
    ],
    ids=["rules", "package", "library", "conftest", "size", "count", "network"],
)
def test_a_set_that_cannot_work_is_refused_before_anything_is_sent(push, deploy, rfs, uploaded, files, said):
    run = push(files=files)
    assert (run.status, run.out, rfs.requests, uploaded()) == (2, "", [], [])
    assert said in run.err
    assert (deploy.record["outcome"], deploy.record["verdict"]) == ("refused", "error")


def test_a_packed_file_is_judged_as_it_is(push, deploy, rfs):
    write(
        deploy.folder,
        {
            "a.tar.gz": tar_of({"hook.rego": HOOK.encode()}),
            "b.zip": zip_of({"hook.rego": HOOK, "notes.txt": "注意".encode("gbk")}),
            "c.zip": zip_of({"hook.rego": HOOK, "长" * 86: ""}),
        },
    )
    for source, said in {
        "a.tar.gz": "takes no bundle",
        "b.zip": "not UTF-8",
        "c.zip": "longest name is 258",
    }.items():
        assert said in push(source=source).err
    assert rfs.requests == []


def test_what_is_not_documented_is_warned_of(push, deploy):
    hook = (
        HEAD
        + 'hook_result := {"is_passed": fits(data.limits.most)}\n'
        + 'fits(most) := count(deny) < most\ndeny contains "x" if input.x'
    )
    run = push(files={"hook.rego": hook, "limits/data.json": '{"most": 3}', "acl.rego": PUBLIC_ACL_RULE})
    said = [each["message"] for each in deploy.record["warnings"]]
    endings = ["rules: public-acl", "reads data.limits.most", "written in Rego too", "may not parse acl.rego"]
    assert (run.status, len(said)) == (0, len(endings))
    assert all(text.endswith(ending) and text in run.err for text, ending in zip(said, endings, strict=True))
