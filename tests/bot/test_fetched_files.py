from tests.support.cli import bucket
from tests.support.clone import CONFIG
from tests.support.module_hosts import call, web_server


def test_a_comment_links_to_the_repositorys_files_and_to_no_fetched_one(clone, in_actions, github):
    module = 'variable "acl" {}\nlocals {\n  acl = var.acl\n}\n' + bucket("b", "local.acl")
    config = f'{CONFIG}fetch_modules = true\n[modules]\nallow_hosts = ["127.0.0.1"]\n'
    with web_server() as server:
        template = call(server.put_zip("/m.zip", {"main.tf": module}), extra='  acl = "public-read"\n')
        clone.propose({"policy-gate.toml": config, "main.tf": ""}, {"main.tf": template})
        assert in_actions().status == 1
    [summary] = (each["body"] for each in github.comments)
    assert summary.count(f"`{server.host}/m.zip@") >= 2
    assert f"[`{server.host}/m.zip@" not in summary
    assert f"/{clone.head}/main.tf#L3)" in summary
