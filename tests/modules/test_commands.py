"""Fetching as the commands do it."""

import json
import subprocess
import sys

import pytest

from policy_gate import Gate, load_settings
from tests.modules.conftest import CONFIG
from tests.support.cli import PUBLIC_ACL_RULE, bucket, gate, gate_process, write
from tests.support.clone import Clone, sorted_names
from tests.support.module_hosts import GIT_HOST, call
from tests.support.service import check, error, verdict
from tools.served import serving

BY_VARIABLE = 'variable "acl" {\n  default = "public-read"\n}\n' + bucket("b", "var.acl")
PRIVATE = {"main.tf": bucket("b", '"private"')}
PUBLIC = {"main.tf": bucket("b")}
FETCHING = f'policies = ["rules"]\nfetch_modules = true\n{CONFIG}'


@pytest.fixture(autouse=True)
def shared_opa(sidecar, monkeypatch):
    monkeypatch.setenv("POLICY_GATE_OPA_URL", sidecar.url)


def test_without_the_flag_nothing_is_fetched_and_the_hint_names_it(project, server):
    run = project.check({"policy-gate.toml": CONFIG, "main.tf": call(server.put_zip("/m.zip", PRIVATE))})
    assert (run.status, server.requests) == (2, [])
    assert "--fetch-modules" in run.report["errors"][0]["hint"]
    assert not (project.folder / "policy-gate.lock").exists()
    assert project.check({}, "--fetch-modules").status == 0


@pytest.mark.parametrize("flag", ["--fetch-modules", "--update-modules"])
def test_a_patch_pins_nothing(project, server, flag):
    main = call(server.put_zip("/m.zip", PRIVATE)) + bucket("own", '"private"')
    write(project.folder, {"policy-gate.toml": CONFIG, "main.tf": main})
    lock, arguments = project.folder / "policy-gate.lock", (flag, "--select", "obs-versioning")
    patch = gate("fix", "--diff", *arguments, cwd=project.folder)
    assert "+  versioning = true" in patch.out and not lock.exists()
    gate("check", *arguments, cwd=project.folder)
    pinned = lock.read_bytes()
    server.put_zip("/m.zip", PUBLIC)
    again = gate("fix", "--diff", *arguments, cwd=project.folder)
    assert (again.status == 2, lock.read_bytes()) == (flag == "--fetch-modules", pinned)


def test_a_check_without_the_flag_does_not_import_the_fetcher():
    code = (
        "import sys, policy_gate.gate.api, policy_gate.cli.check; "
        "sys.exit('policy_gate.modules' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_finding_names_the_source_and_version_wherever_the_cache_is(
    project, repository, tmp_path, monkeypatch
):
    commit = repository.release(
        "v1", {"site/main.tf": call("../store", "inner"), "store/main.tf": BY_VARIABLE}
    )
    source = f"{repository.source}//site?ref=v1"
    files = {"policy-gate.toml": CONFIG, "app/main.tf": call(source, "a") + call(source, "b")}
    run = project.check(files, "app", "--fetch-modules")
    assert [each["location"]["called_at"]["line"] for each in run.findings] == [1, 4]
    finding, path = run.findings[0], f"{GIT_HOST}/infra@v1"
    assert finding["location"]["file"] == finding["trace"][0]["file"] == f"{path}/store/main.tf"
    [module] = run.report["stacks"][0]["modules"]
    assert (module["source"], module["commit"], module["path"]) == (
        f"{repository.source}?ref=v1",
        commit,
        path,
    )

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another"))
    assert project.check({}, "--fetch-modules", cwd="app").findings == run.findings
    vendored = f'[modules.sources]\n"{repository.source}" = "{repository.folder}"'
    mapped = project.check({"policy-gate.toml": vendored}, "app")
    assert [each["fingerprint"] for each in mapped.findings] == [each["fingerprint"] for each in run.findings]


def test_forges_are_pointed_at_the_call(project, server):
    files = {
        "policy-gate.toml": FETCHING,
        "main.tf": "\n\n".join(["# a", call(server.publish("m", "1.0.0", {"main.tf": BY_VARIABLE}))]),
    }
    outputs = [word for kind in ("sarif", "gitlab", "github") for word in ("-o", f"{kind}={kind}.out")]
    assert project.run(files, *outputs).status == 1
    sarif, gitlab, github = (
        (project.folder / f"{kind}.out").read_text() for kind in ("sarif", "gitlab", "github")
    )
    [result] = json.loads(sarif)["runs"][0]["results"]
    places = [each["physicalLocation"] for each in result["locations"] + result["relatedLocations"]]
    assert [(each["artifactLocation"]["uri"], each["region"]["startLine"]) for each in places] == [
        ("main.tf", 3)
    ] * 2
    assert json.loads(gitlab)[0]["location"] == {"path": "main.tf", "lines": {"begin": 3}}
    assert "file=main.tf,line=3" in github
    assert all("acme/m/huaweicloud@1.0.0/main.tf:6" in text for text in (sarif, gitlab, github))


def test_a_terragrunt_units_source_is_fetched_and_pinned(project, server, repository):
    repository.release("v1", {"site/main.tf": call("../store"), "store/main.tf": BY_VARIABLE})
    sources = {
        "git": f"{repository.source}//site?ref=v1",
        "registry": f"tfr://{server.publish('m', '1.0.0', PUBLIC)}?version=1.0.0",
    }
    units = {
        f"{name}/terragrunt.hcl": f'terraform {{\n  source = "{each}"\n}}\n' for name, each in sources.items()
    }
    run = project.check({"policy-gate.toml": FETCHING, **units}, *sources, "--jobs=1")
    assert [(each["location"]["file"], each["location"]["called_at"]["file"]) for each in run.findings] == [
        (f"{GIT_HOST}/infra@v1/store/main.tf", "git/terragrunt.hcl"),
        (f"{server.host}/acme/m/huaweicloud@1.0.0/main.tf", "registry/terragrunt.hcl"),
    ]
    assert (project.folder / "policy-gate.lock").read_text().count("[[module]]") == 2


def test_workers_and_shards_write_the_same_lock(project, server):
    sources = [server.put_zip(f"/{number}.zip", PRIVATE) for number in range(5)]
    files = {
        f"s{number}/main.tf": call(source) + call(sources[0], "n") for number, source in enumerate(sources)
    }
    lock = write(project.folder, {**files, "policy-gate.toml": FETCHING}) / "policy-gate.lock"
    assert gate_process("check", "-r", "--jobs=3", cwd=project.folder).status == 0
    whole = lock.read_text()
    assert whole.count("[[module]]") == 5
    lock.unlink()
    assert [project.run({}, "-r", "--jobs=1", "--shard", shard).status for shard in ("2/2", "1/2")] == [0, 0]
    assert lock.read_text() == whole


def test_a_gate_that_is_kept_asks_again_for_each_check(project, server, monkeypatch):
    monkeypatch.chdir(
        write(
            project.folder, {"policy-gate.toml": FETCHING, "main.tf": call(server.put_zip("/m.zip", PRIVATE))}
        )
    )
    with Gate(load_settings()) as kept:
        assert kept.check().verdict == "pass"
        server.put_zip("/m.zip", PUBLIC)
        assert kept.check().verdict == "error"
    assert gate("check", "--update-modules").status == 1


@pytest.mark.parametrize("host", ["https://a.test", "a.test:443", "*.a.test", "a.test/acme"])
def test_an_allowed_host_is_a_bare_name(project, host):
    run = project.run({"policy-gate.toml": f'[modules]\nallow_hosts = ["::1", "{host}"]'})
    assert (run.status, "modules.allow_hosts[1]" in run.out) == (2, True)


def installed(source, folder, files):
    listed = {"Modules": [{"Key": "m", "Source": source, "Dir": f"{folder}/modules/m"}]}
    return {
        f"{folder}/modules/modules.json": json.dumps(listed),
        f"{folder}/modules/m/main.tf": files["main.tf"],
    }


@pytest.mark.parametrize("source", ["s3::https://127.0.0.1/m.zip", "git::https://localhost/m.git"])
def test_what_is_not_fetched_may_still_be_installed(project, source):
    files = {"policy-gate.toml": FETCHING, "main.tf": call(source), **installed(source, ".terraform", PUBLIC)}
    assert project.check(files).status == 1


def test_tf_data_dir_takes_the_place_of_dot_terraform(project, monkeypatch):
    source = "acme/m/huaweicloud"
    write(project.folder / "app", {"main.tf": call(source), **installed(source, ".terraform", PRIVATE)})
    monkeypatch.setenv("TF_DATA_DIR", "./data")
    assert project.check({}, "app").status == 2
    write(project.folder / "app", installed(source, "data", PUBLIC))
    run = project.check({}, "-r")
    assert [(each["stack"], each["location"]["file"]) for each in run.findings] == [
        ("app", "app/data/modules/m/main.tf")
    ]
    assert (len(run.report["stacks"]), run.report["warnings"]) == (1, [])


def test_deploy_sends_no_stack_with_a_fetched_module(project, server, monkeypatch):
    """Even one that adds no resource, with the preflight off and the module allowed to be missing."""
    template = call(server.put_zip("/m.zip", {"main.tf": "locals {\n  a = 1\n}\n"}))
    write(project.folder, {"policy-gate.toml": FETCHING + 'allow_missing = ["*"]', "app/main.tf": template})
    monkeypatch.setenv("POLICY_GATE_RFS_ENDPOINT", server.url)
    options = ["--stack=web", "--region=cn-north-4", "--ignore=rfs-*", "--record=record.json", "--dry-run"]
    run = gate("deploy", "app", *options, cwd=project.folder)
    assert (run.status, [each.path for each in server.requests]) == (2, ["/m.zip"])
    assert "RFS cannot be held to the code that was checked" in run.out


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path / "clone")


def pin_on_main(clone, files):
    clone.start({"policy-gate.toml": FETCHING, **files})
    clone.git("checkout", "--quiet", "main")
    gate("check", cwd=clone.folder)
    clone.commit({})
    clone.git("checkout", "--quiet", "-B", "change")


def test_a_pull_request_is_checked_with_each_ends_own_version(clone, repository):
    repository.release("v1", {"main.tf": bucket("kept") + bucket("old")})
    repository.release("v2", {"main.tf": bucket("kept") + bucket("added")})
    base, change = ({"main.tf": call(f"{repository.source}?ref={tag}")} for tag in ("v1", "v2"))
    run = clone.propose(
        {"policy-gate.toml": CONFIG.replace("[modules]", 'policies = ["rules"]\n[modules]'), **base}, change
    ).review("--fetch-modules")
    assert (run.status, sorted_names(run)) == (1, {"new": ["added"], "existing": ["kept"], "fixed": ["old"]})
    assert clone.git("status", "--porcelain") == ""


def test_a_pull_request_cannot_allow_a_host_or_turn_fetching_on(clone, other):
    template = {"main.tf": call(other.put_zip("/m.zip", PRIVATE).replace("127.0.0.1", "localhost"))}
    clone.propose(
        {"main.tf": ""}, {**template, "policy-gate.toml": FETCHING.replace("127.0.0.1", "localhost")}
    )
    assert "--fetch-modules" in clone.review().report["errors"][0]["hint"]
    assert "not in allow_hosts" in clone.review("--fetch-modules").report["errors"][0]["message"]
    assert other.requests == []


def test_a_pull_request_that_accepts_a_moved_tag_shows_what_that_brings(clone, repository):
    repository.release("v1", {"main.tf": bucket("kept")})
    pin_on_main(clone, {"main.tf": call(f"{repository.source}?ref=v1")})
    repository.release("v1", {"main.tf": bucket("kept") + bucket("added")})
    gate("check", "--update-modules", cwd=clone.folder)
    clone.commit({})
    run = clone.review("--no-cache")
    assert (run.status, sorted_names(run)) == (1, {"new": ["added"], "existing": ["kept"]})
    assert [each["file"] for each in run.report["change"]["gate_changes"]] == ["policy-gate.lock"]


def test_a_pull_request_cannot_pin_a_version_that_init_would_not_take(clone, server):
    source = server.publish("m", "1.0.0", PRIVATE)
    clone.start({"policy-gate.toml": FETCHING, "main.tf": ""})
    gate("check", cwd=write(clone.folder, {"main.tf": call(source, version=">= 1.0")}))
    clone.commit({})
    assert clone.review().status == 0
    server.publish("m", "2.0.0", PUBLIC)
    assert "the source now has version 2.0.0" in clone.review().report["errors"][0]["message"]


def test_a_waiver_that_comes_with_a_new_version_is_a_new_waiver(clone, repository):
    waived = "# policy-gate:waive public-acl It is a website\n"
    repository.release("v1", {"main.tf": waived + bucket("kept")})
    repository.release("v2", {"main.tf": waived + bucket("kept") + waived + bucket("added")})
    base, change = ({"main.tf": call(f"{repository.source}?ref={tag}")} for tag in ("v1", "v2"))
    run = clone.propose({"policy-gate.toml": FETCHING, **base}, change).review()
    assert (run.status, sorted_names(run)["new"]) == (1, ["added"])
    assert [each["location"]["called_at"]["file"] for each in run.report["change"]["new_waivers"]] == [
        "main.tf"
    ] * 2


def test_a_pull_request_reads_the_jobs_tf_data_dir_for_its_head_alone(clone, monkeypatch, tmp_path):
    old, new = (f"git::https://{GIT_HOST}/m.git?ref={tag}" for tag in ("v1", "v2"))
    clone.propose({"main.tf": call(old)}, {"main.tf": call(new)})
    write(tmp_path, installed(new, str(tmp_path / "data"), PUBLIC))
    monkeypatch.setenv("TF_DATA_DIR", str(tmp_path / "data"))
    assert sorted_names(clone.review()) == {"new": ["b"]}
    clone.commit(installed(new, "data", PRIVATE))
    monkeypatch.setenv("TF_DATA_DIR", "data")
    assert "TF_DATA_DIR" in clone.review().report["errors"][0]["message"]


def test_the_service_fetches_by_its_own_config_and_keeps_nothing_for_callers(tmp_path, server, other):
    pinned, unpinned = server.put_zip("/a.zip", PUBLIC), server.put_zip("/b.zip", PRIVATE)
    files = {"policy-gate.toml": FETCHING, "rules/acl.rego": PUBLIC_ACL_RULE, "main.tf": call(pinned)}
    folder = write(tmp_path / "service", files)
    assert gate("check", cwd=folder).status == 1
    lock = (folder / "policy-gate.lock").read_text()
    with serving(folder, "--workers=1", variables={"POLICY_GATE_UPDATE_MODULES": "true"}) as served:
        assert [verdict(check(served, call(url))) for url in (pinned, unpinned)] == ["fail", "pass"]
        server.put_zip("/a.zip", PRIVATE)
        assert "has changed" in error(check(served, call(pinned)))[1]
        assert "not in allow_hosts" in error(check(served, call(f"{other.forbidden}/m.zip")))[1]
    assert (folder / "policy-gate.lock").read_text() == lock
    assert len(list((tmp_path / "cache/policy-gate/modules-1").iterdir())) == 1
