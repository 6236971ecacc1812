"""`rf://` modules, in a check and in a deployment."""

import hashlib
import tomllib

import pytest

from policy_gate.gate.pipeline import Pipeline
from tests.support.archives import zip_of
from tests.support.cli import bucket, write
from tests.support.fake_rfs import HANG_UP, refusal
from tests.support.fake_rfs.downloads import Store
from tests.support.fake_rfs.interrupts import interrupting
from tests.support.fake_rfs.private_modules import Modules, source_of
from tests.support.project import notes

SITE = ("site", "1.0.0")
PUBLIC, PRIVATE = (zip_of({"main.tf": bucket("b", acl)}) for acl in ('"public-read"', '"private"'))
THROTTLED = refusal(429, "APIGW.0308", "Throttled")
FETCH = "--fetch-modules"


def call(source):
    return f'module "m" {{ source = "{source}" }}\n'


APP = {"app/main.tf": call(source_of(*SITE))}


@pytest.fixture
def modules(deploy, rfs, minio, monkeypatch, tmp_path):
    monkeypatch.setenv("POLICY_GATE_CACHE_DIR", str(tmp_path / ".cache"))
    rfs.part(Store).use(minio)
    rfs.part(Modules)[SITE] = PRIVATE
    return rfs.part(Modules)


@pytest.fixture
def check(project, modules):
    return lambda *more, files=APP: project.check(files, "app", *more)


def test_it_is_fetched_only_when_asked_and_then_pinned(check, modules, rfs, project):
    modules[SITE] = PUBLIC
    assert (check().status, rfs.requests) == (2, [])
    run = check(FETCH)
    assert (run.status, run.findings[0]["resource"]) == (1, "module.m.huaweicloud_obs_bucket.b")
    assert run.findings[0]["location"]["file"].endswith("/private/0a1b2c3d/site@1.0.0/main.tf")
    assert tomllib.loads((project.folder / "policy-gate.lock").read_text())["module"] == [
        {"source": source_of(*SITE), "version": "1.0.0", "sha256": hashlib.sha256(PUBLIC).hexdigest()}
    ]


def test_a_version_that_was_made_again_is_refused_until_it_is_accepted(check, modules):
    assert check(FETCH).status == 0
    modules[SITE] = PUBLIC
    run = check(FETCH, files={"policy-gate.toml": '[modules]\nallow_missing = ["*"]'})
    assert (run.status, "has changed" in run.err) == (2, True)
    assert check("--update-modules").status == 1
    del modules[SITE]
    assert "has no version 1.0.0" in check(FETCH, files={"policy-gate.toml": ""}).err


def test_a_namesake_does_not_stand_for_another_accounts_module(check, rfs):
    run = check(FETCH, files={"app/main.tf": call(source_of("site", domain="other"))})
    assert (run.status, [request.call for request in rfs.requests]) == (2, ["module"])
    assert f"module of that name is {source_of(*SITE)}" in run.err


def test_a_nested_module_is_followed_and_a_tofu_file_masks_nothing(check, modules):
    modules[SITE] = zip_of({"main.tf": call(source_of("内层", "2.0.0-rc.1"))})
    modules["内层", "2.0.0-rc.1"] = zip_of({"main.tf": bucket("b"), "main.tofu": bucket("b", '"private"')})
    assert check(FETCH).status == 1


def test_a_list_of_hosts_must_name_rfs_or_its_stand_in(check, rfs):
    def with_hosts(host):
        return check(FETCH, files={**APP, "policy-gate.toml": f'[modules]\nallow_hosts = ["{host}"]'})

    assert ("is not in allow_hosts" in with_hosts("git.test").err, rfs.requests) == (True, [])
    assert with_hosts("rfs.cn-north-4.myhuaweicloud.com").status == with_hosts("127.0.0.1").status == 0


def test_a_malformed_source_or_missing_keys_are_explained(check, rfs, monkeypatch):
    run = check(FETCH, files={"app/main.tf": call(source_of(*SITE).replace("==", "="))})
    assert (run.status, "must look like rf://" in run.err) == (2, True)
    monkeypatch.delenv("HW_PROJECT_ID")
    run = check(FETCH)
    assert (run.status, "private module needs a project id" in run.err, rfs.requests) == (2, True, [])


@pytest.mark.parametrize("which", ["module", "module_content"])
def test_throttling_and_lost_answers(check, rfs, which):
    for replies in ([THROTTLED] * 3, [HANG_UP] * 3, [refusal(403, "RF.10012507", "No")], [(200, {})]):
        rfs.faults[which] = list(replies)
        assert check(FETCH).status == 2
    rfs.faults[which] = [THROTTLED, HANG_UP]
    assert check(FETCH).status == 0
    rfs.faults[which] = [HANG_UP]
    assert "was checked as cached" in notes(check(FETCH))


def test_no_pause_outlasts_the_limit_on_fetching(check, rfs):
    rfs.faults["module"] = [(*THROTTLED, {"Retry-After": 60})]
    run = check(FETCH, files={**APP, "policy-gate.toml": "[limits]\nfetch_seconds = 50"})
    assert (run.status, len(rfs.requests), "too many requests" in run.err) == (2, 1, True)


def test_an_interrupted_download_pins_and_deploys_nothing(deploy, modules, rfs):
    with interrupting(rfs, "module_content"):
        run = deploy(APP, FETCH)
    assert (run.status, rfs.changes, (deploy.folder / "policy-gate.lock").exists()) == (2, [], False)


def test_deploy_checks_it_and_records_its_digest(deploy, modules, rfs):
    assert deploy(APP, FETCH).status == 0
    assert [each["sha256"] for each in deploy.record["modules"]] == [hashlib.sha256(PRIVATE).hexdigest()]
    assert deploy.record["warnings"] == []
    modules["site", "1.1.0"] = PUBLIC
    assert deploy({"app/main.tf": call(source_of("site", "1.1.0"))}, FETCH).status == 1
    assert len(rfs.changes) == 1


@pytest.mark.parametrize("config", ["", '[modules]\nallow_missing = ["*"]'])
def test_deploy_takes_no_cached_copy_for_what_rfs_holds(deploy, check, modules, rfs, config):
    modules[SITE] = zip_of({"main.tf": "locals {\n  a = 1\n}\n"})
    assert check(FETCH, files={**APP, "policy-gate.toml": config}).status == 0
    rfs.faults["module"] = [HANG_UP] * 4
    run = deploy({}, FETCH)
    assert (run.status, rfs.changes, "RFS did not confirm" in run.out) == (2, [], True)


def test_deploy_sees_a_module_that_changed_during_the_check(deploy, modules, rfs, monkeypatch):
    real = Pipeline.run

    def run_and_change(*arguments, **keywords):
        modules[SITE] = PUBLIC
        return real(*arguments, **keywords)

    monkeypatch.setattr(Pipeline, "run", run_and_change)
    run = deploy(APP, FETCH)
    assert (run.status, rfs.changes, "has changed" in run.out) == (2, [], True)


def test_deploy_says_and_records_that_a_module_went_unchecked(deploy, modules, rfs):
    assert (deploy(APP).status, rfs.requests) == (2, [])
    write(deploy.folder, {"policy-gate.toml": '[modules]\nallow_missing = ["rf://*"]'})
    run = deploy({}, "-f", "sarif")
    [warning] = deploy.record["warnings"]
    assert (run.status, source_of(*SITE) in warning["message"]) == (0, True)
    assert "RFS will deploy code that no rule has seen" in run.err
