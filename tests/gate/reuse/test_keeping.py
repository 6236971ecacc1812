"""What the result cache keeps, what it never keeps, and what happens when it is damaged."""

import hashlib
import shutil
import stat
from datetime import date
from itertools import count
from types import SimpleNamespace

import pytest

from policy_gate.gate import pipeline
from policy_gate.gate.reuse import cache, store
from tests.support.cli import PUBLIC_ACL_RULE, bucket, gate, write
from tests.support.clone import CONFIG
from tests.support.module_hosts import web_server

STACKS = {"a/main.tf": bucket("a"), "b/main.tf": bucket("b", '"private"')}
SECRET = "dummy-Passw0rd"


@pytest.fixture
def first(repository):
    write(repository.folder, STACKS)
    run = repository.check()
    assert (run.status, repository.checked) == (1, ["a", "b"])
    return run


def test_only_the_edited_stack_is_checked_again(repository, first):
    assert (repository.check(), repository.checked) == (first, [])
    write(repository.folder, {"b/main.tf": bucket("b")})
    assert [finding["stack"] for finding in repository.check().findings] == ["a", "b"]
    assert repository.checked == ["b"]
    assert len(list(repository.results.iterdir())) == 2


def test_workers_fill_it_too(repository):
    write(repository.folder, STACKS)
    first = repository.check("--jobs", "2")
    assert (repository.check(), repository.checked) == (first, [])


@pytest.mark.parametrize("option", ["--no-cache", "--verbose"])
def test_these_options_check_everything(repository, first, option):
    assert (repository.check(option).out, repository.checked) == (first.out, ["a", "b"])


def test_another_version_of_the_gate_checks_everything(repository, first, monkeypatch):
    monkeypatch.setattr(cache.version, "__version__", "another")
    assert (repository.check().findings, repository.checked) == (first.findings, ["a", "b"])


def test_a_pull_request_neither_reads_nor_fills_it(repository, first):
    base = repository.git("rev-parse", "HEAD")
    repository.commit(STACKS)
    shutil.rmtree(repository.results)
    assert gate("pr", "--base", base, "--dry-run", cwd=repository.folder).status == 1
    assert not repository.results.exists()


def _with_checksum(data):
    return hashlib.sha256(data).digest() + data


@pytest.mark.parametrize(
    "damage",
    [
        lambda own, other: own[: len(own) // 2],
        lambda own, other: other,
        lambda own, other: _with_checksum(own[32:].replace(b"fail", b"pass") + b" "),
    ],
    ids=["cut short", "another stack's", "edited, with the checksum mended"],
)
def test_a_damaged_entry_is_not_believed(repository, first, damage):
    one, two = repository.results.iterdir()
    contents = one.read_bytes(), two.read_bytes()
    one.write_bytes(damage(*contents))
    two.write_bytes(damage(*reversed(contents)))
    assert (repository.check(), repository.checked) == (first, ["a", "b"])
    assert (repository.check(), repository.checked) == (first, [])


def test_it_is_private_and_of_no_use_without_the_key(repository, first):
    assert {stat.S_IMODE(each.stat().st_mode) for each in (repository.results, repository.key.parent)} == {
        0o700
    }
    repository.key.write_bytes(b"")
    assert (repository.check(), repository.checked) == (first, ["a", "b"])


def test_a_check_needs_no_place_for_the_key_or_the_entries(repository, first):
    for folder in (repository.results, repository.key.parent):
        shutil.rmtree(folder)
        folder.write_text("in the way")
        assert repository.check() == first


def test_the_oldest_entries_make_room(repository, first, monkeypatch):
    monkeypatch.setattr(store, "MOST_BYTES", 3 * 4096)
    write(repository.results, {"notes.txt": "not ours"})
    repository.check("--fail-on", "low")
    repository.check("--fail-on", "medium")
    assert len(list(repository.results.iterdir())) == 4
    assert (repository.results / "notes.txt").exists()
    repository.check("--fail-on", "medium")
    assert repository.checked == []


def test_it_holds_no_secret(repository):
    declared = 'variable "password" {}\n'
    write(
        repository.folder,
        {
            "shown/main.tf": declared + bucket("b", '"public-${var.password}"'),
            "waived/main.tf": f"{declared}# policy-gate:waive public-acl It is {SECRET}\n" + bucket("b"),
            "path/main.tf": declared + 'output "o" {\n  value = fileexists(var.password)\n}\n',
        },
    )
    assert repository.check("--var", f"password={SECRET}").status == 1
    entries = [each.read_bytes() for each in repository.results.iterdir()]
    assert len(entries) == 2
    assert not any(SECRET.encode() in entry for entry in entries)


def test_it_holds_no_password_that_was_taken_for_a_path(repository):
    write(repository.folder, {"a/main.tf": f'locals {{\n  password = file("{SECRET}")\n}}\n' + bucket("b")})
    assert repository.check().status == 2
    assert not any(SECRET.encode() in each.read_bytes() for each in repository.results.glob("*"))


def test_a_rule_that_reads_the_clock_is_always_asked(repository):
    rule = 'package rules.late\n\ndeny contains "It is late" if time.now_ns() > 0\n'
    write(repository.folder, {**STACKS, "rules/late.rego": rule})
    repository.check()
    repository.check()
    assert repository.checked == ["a", "b"]


def test_the_built_in_rules_can_be_reused(repository):
    write(repository.folder, {"main.tf": bucket("a"), "policy-gate.toml": ""})
    first = repository.check()
    assert (repository.check(), repository.checked) == (first, [])


def test_a_stack_that_met_a_limit_is_checked_again(repository):
    limited = CONFIG + "[limits]\ninstances = 1\n"
    write(repository.folder, {"main.tf": bucket("a", extra="count = 2\n"), "policy-gate.toml": limited})
    assert repository.check().status == 2
    assert not repository.results.exists()


def test_a_fetched_module_is_still_held_to_its_pin(repository):
    with web_server() as server:
        source = server.put_zip("/m.zip", {"main.tf": bucket("b", '"private"')})
        config = "fetch_modules = true\n" + CONFIG + '[modules]\nallow_hosts = ["127.0.0.1"]\n'
        write(
            repository.folder,
            {"main.tf": f'module "m" {{\n  source = "{source}"\n}}\n', "policy-gate.toml": config},
        )
        repository.check()
        pinned = repository.check()
        assert (repository.check(), repository.checked, pinned.status) == (pinned, [], 0)
        server.put_zip("/m.zip", {"main.tf": bucket("b")})
        assert repository.check().status == 2
        (repository.folder / "policy-gate.lock").unlink()
        assert repository.check().status == 1


def test_it_holds_no_token_of_a_module_that_is_not_fetched(repository):
    source = f"git::https://ci:{SECRET}@example.invalid/m.git"
    files = {
        "policy-gate.toml": CONFIG + f'[modules.sources]\n"{source}" = "vendor"\n',
        "vendor/main.tf": bucket("b"),
        "stack/main.tf": f'module "m" {{ source = "{source}" }}',
        "unit/terragrunt.hcl": f'terraform {{ source = "{source}" }}',
    }
    write(repository.folder, files)
    repository.check()
    entries = [each.read_bytes() for each in repository.results.iterdir()]
    assert len(entries) >= 2
    assert not any(SECRET.encode() in entry for entry in entries)


def test_a_waiver_that_left_no_finding_runs_out_too(repository, monkeypatch):
    rule = PUBLIC_ACL_RULE + (
        '\ndeny contains {"resource": r.address, "path": ["policy"], "message": "Open"} if {\n'
        '\tsome r in input.resources.huaweicloud_obs_bucket\n\tr.values.policy == "open"\n}\n'
    )
    waived = "policy = var.p # policy-gate:waive public-acl until=2030-01-31 For now\n"
    template = bucket("b", '"public-read" # policy-gate:waive public-acl It is a website', waived)
    [path] = (repository.folder / "rules").glob("*.rego")
    write(repository.folder, {"main.tf": 'variable "p" {}\n' + template, path: rule})
    monkeypatch.setattr(pipeline, "_today", lambda: date(2030, 1, 31))
    assert repository.check().status == 0
    monkeypatch.setattr(pipeline, "_today", lambda: date(2030, 2, 1))
    assert repository.check().status == 1


def test_a_stack_that_took_as_long_as_a_time_limit_is_checked_again(repository, monkeypatch):
    monkeypatch.setattr(cache, "time", SimpleNamespace(monotonic=count(step=60).__next__))
    write(repository.folder, STACKS)
    assert repository.check().status == 1
    assert not repository.results.exists()
