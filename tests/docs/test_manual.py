"""The manual's commands, examples and links."""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from policy_gate.cli.root import cli
from policy_gate.config.load import parse_config
from policy_gate.hcl.native import parse_body
from policy_gate.source import SourceFile
from tests.support.cli import gate, write
from tests.support.programs import REPOSITORY

MANUAL = sorted((REPOSITORY / "docs").glob("*.md"))
PAGES = [REPOSITORY / "README.md", REPOSITORY / "README.zh.md", *MANUAL]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda p: p.name
    )


@pytest.fixture
def clone(tmp_path):
    shutil.copytree(REPOSITORY / "samples", tmp_path / "samples")
    return write(tmp_path, {".git/HEAD": ""})


def run_in_shell(command, folder, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env={**os.environ, "PATH": path, **variables},
        capture_output=True,
        encoding="utf-8",
    )


@pages_with("console")
def test_commands_print_what_is_shown(page, clone):
    """A line of `...` stands for any lines, and `…` for any text within one."""
    for session in "".join(blocks(page, "console")).split("$ policy-gate ")[1:]:
        command, *shown = session.splitlines()
        done = run_in_shell(f"policy-gate {command}", clone)
        lines = (
            "(?:.*\n)*" if line == "..." else re.escape(line).replace("…", ".*") + "\n" for line in shown
        )
        assert re.fullmatch("".join(lines), done.stdout), f"{command}\n{done.stdout}{done.stderr}"
        assert done.returncode != 2 or any("ERROR" in line for line in shown), command


@pages_with("(?:sh|yaml|groovy)")
def test_commands_that_need_a_cloud_or_a_forge_are_at_least_well_formed(page):
    text = "".join(blocks(page, "(?:sh|yaml|groovy)")).replace("\\\n", " ")
    for line in re.findall(r"^[ -]*(?:\w+=\S+ )*policy-gate ([a-z].*?)(?: [#|>&].*)?$", text, re.MULTILINE):
        command, arguments = cli, shlex.split(line)
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), arguments.pop(0))
        flags = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
        assert {word.partition("=")[0] for word in arguments if word.startswith("-")} <= flags | {"--help"}, (
            line
        )


def test_a_newcomer_gets_a_rule_into_obs_and_uses_it(clone, minio):
    [publish] = blocks(REPOSITORY / "docs/writing-policies.md", "sh")
    script = re.sub("^export .*", "set -e", publish).replace("acme-policies", minio.bucket())
    gate("policy", "new", "bucket-owner", "--dir", "my-policies", cwd=clone)
    done = run_in_shell(script, clone, POLICY_GATE_OBS_ENDPOINT=minio.endpoint, **minio.variables)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "confirmed by the bucket" in done.stdout


@pages_with("python")
def test_python_examples_run(page, clone, capsys):
    with contextlib.chdir(clone):
        exec("".join(blocks(page, "python")), {})
    assert capsys.readouterr().out


@pages_with("toml")
def test_configurations_are_valid(page):
    for text in blocks(page, "toml"):
        assert parse_config(text.encode(), page.name, Path())


@pages_with("hcl")
def test_templates_parse(page):
    for text in blocks(page, "hcl"):
        body = parse_body(SourceFile(page.name, text))
        assert body.blocks or body.attributes


@pages_with("rego")
def test_rules_compile_without_a_warning(page, tmp_path):
    rules = blocks(page, "rego")
    run = gate(
        "policy", "list", "-f", "json", "-p", write(tmp_path, {f"{n}.rego": r for n, r in enumerate(rules)})
    )
    assert (run.err, len(run.report)) == ("", len(rules))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            path = page.parent / target if target else page
            assert path.exists(), (page.name, target)
            assert not anchor or anchor in anchors(path), (page.name, target, anchor)
    assert [page.name for page in MANUAL if f"(docs/{page.name})" not in PAGES[0].read_text("utf-8")] == []


def test_the_readmes_headline_figures_are_those_of_the_pages():
    readme = PAGES[0].read_text("utf-8")
    [count] = re.findall(r"\d+ built-in rules", readme)
    assert f"The {count}" in (REPOSITORY / "docs/rule-reference.md").read_text("utf-8")
    figures = re.findall(r"\[([\d.]+%|\d+ of \d+) [^]]*\]\(([^)#]*)", readme)
    assert figures
    for figure, page in figures:
        assert figure in (REPOSITORY / page).read_text("utf-8"), page
