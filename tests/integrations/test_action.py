"""The action's shell steps, run as GitHub's runner would run them. No runner is involved."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.cli import bucket, write
from tests.support.programs import REPOSITORY, program

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_bytes())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
WORKFLOWS = sorted((REPOSITORY / "integrations/github").glob("*.yml"))

# A package that installs at once. The real one is built by the test of the pre-commit hook.
STAND_IN = {
    "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
    "backend.py": """
        import zipfile

        def build_wheel(folder, *_, **__):
            with zipfile.ZipFile(f"{folder}/a-1-py3-none-any.whl", "w") as wheel:
                wheel.writestr("a.py", "def main(): print('installed')")
                wheel.writestr("a-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: a\\nVersion: 1\\n")
                wheel.writestr("a-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
                wheel.writestr("a-1.dist-info/entry_points.txt", "[console_scripts]\\npolicy-gate=a:main")
                wheel.writestr("a-1.dist-info/RECORD", "")
            return "a-1-py3-none-any.whl"
    """,
}


def run_step(
    name,
    workspace,
    inputs=None,
    *,
    action_path=REPOSITORY,
    installed=Path(sys.executable).parent,
    python=sys.executable,
):
    context = {
        **{f"inputs.{key}": each["default"] for key, each in ACTION["inputs"].items()},
        **{f"inputs.{key}": value for key, value in (inputs or {}).items()},
        "steps.python.outputs.python-path": str(python),
        "steps.install.outputs.bin": str(installed),
    }

    def filled(text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda expression: context[expression[1]], text)

    step, temp = STEPS[name], write(workspace / "runner temp", {"output": ""})
    variables = {
        "GITHUB_ACTION_PATH": str(action_path),
        "GITHUB_OUTPUT": str(temp / "output"),
        "GITHUB_STEP_SUMMARY": str(temp / "summary"),
        "RUNNER_TEMP": str(temp),
        **{key: filled(value) for key, value in step["env"].items()},
    }
    done = subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", filled(step["run"])],
        cwd=workspace / filled(step.get("working-directory", ".")),
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
        check=False,
    )
    return done, dict(line.split("=", 1) for line in (temp / "output").read_text().splitlines())


def test_it_installs_its_own_checkout_once_and_imports_nothing_from_the_workspace(tmp_path):
    shadows = {f"{name}.py": "raise SystemExit('shadowed')" for name in ("venv", "pip", "zipfile")}
    workspace, checkout = write(tmp_path / "work", shadows), write(tmp_path / "the action", STAND_IN)
    done, outputs = run_step("install", workspace, action_path=checkout)
    assert done.returncode == 0, done.stderr
    assert subprocess.check_output([Path(outputs["bin"], "policy-gate")], text=True) == "installed\n"
    (checkout / "backend.py").unlink()
    assert run_step("install", workspace, action_path=checkout)[1] == outputs


@pytest.mark.parametrize("step", ["install", "gate"])
@pytest.mark.parametrize("before", ["", "/the/jobs"])
def test_python_can_find_its_library_wherever_the_tool_cache_is(tmp_path, monkeypatch, step, before):
    cache = write(tmp_path / "tool cache", {"bin/python": '#!/bin/sh\necho "$LD_LIBRARY_PATH"; exit 1\n'})
    python = cache / "bin/python"
    python.chmod(0o755)
    monkeypatch.setenv("LD_LIBRARY_PATH", before)
    done, _ = run_step(step, tmp_path, python=python, installed=python.parent)
    first, *rest = done.stdout.strip().split(":")
    assert (Path(first).resolve(), rest) == (cache / "lib", [before] if before else [])


def test_by_default_it_checks_every_stack_and_annotates(project):
    write(project.folder, {"policy-gate.toml": 'policies = ["rules"]', "live/a/main.tf": bucket("b")})
    done, outputs = run_step("gate", project.folder, {"working-directory": "live"})
    assert (done.returncode, outputs) == (1, {"verdict": "fail"})
    assert done.stdout.startswith("::error file=live/a/main.tf,line=3,")
    assert "1 blocking finding" in (project.folder / "runner temp/summary").read_text()


def test_arguments_are_split_but_never_run(project):
    hostile = "$(touch pwned); `touch pwned` *"
    write(project.folder, {"my app/main.tf": 'variable "acl" {}\n' + bucket("b", "var.acl")})
    arguments = f"'my app' -p rules\n--var \"acl=public {hostile}\" --fail-on never -f json"
    done, outputs = run_step("gate", project.folder, {"args": arguments})
    assert (done.returncode, outputs) == (0, {"verdict": "pass"})
    assert json.loads(done.stdout)["findings"][0]["message"].endswith(hostile)
    assert not [step for step in STEPS.values() if "${{" in step.get("run", "")]


@pytest.mark.parametrize("inputs", [{"command": "check; true"}, {"command": "deploy"}, {"args": "'open"}])
def test_a_wrong_input_is_an_error(tmp_path, inputs):
    done, outputs = run_step("gate", tmp_path, inputs)
    assert (done.returncode, outputs) == (2, {"verdict": "error"})
    assert done.stdout.startswith("::error title=policy-gate::The input")


@pytest.mark.parametrize(
    ("command", "seen"),
    [("pr", "pr\nPOLICY_GATE_FORGE_TOKEN=the-token\n"), ("check", "check --format github --recursive\n")],
)
def test_only_pr_gets_the_token_and_a_crash_is_an_error(tmp_path, command, seen):
    spy = write(
        tmp_path / "bin", {"policy-gate": '#!/bin/sh\necho "$@"; env | grep =the-token$; kill -9 $$\n'}
    )
    (spy / "policy-gate").chmod(0o755)
    (spy / "python").symlink_to(Path(sys.executable).resolve())
    done, outputs = run_step("gate", tmp_path, {"command": command, "token": "the-token"}, installed=spy)
    assert (done.stdout, done.returncode, outputs) == (seen, 2, {"verdict": "error"})


def test_actionlint_accepts_the_examples_their_inputs_and_the_actions_scripts(tmp_path):
    """It checks the inputs only of a local action, and scripts only in a workflow, so both are moved."""
    files = {path.name: path.read_text().replace("YOUR-ORG/policy-gate@main", "./") for path in WORKFLOWS}
    assert len(files) == 2
    call = {"inputs": {name: {"type": "string"} for name in ACTION["inputs"]}}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    files["steps.yml"] = yaml.safe_dump({"on": {"workflow_call": call}, "jobs": {"steps": job}})
    write(tmp_path / ".github/workflows", files)
    write(tmp_path, {"action.yml": (REPOSITORY / "action.yml").read_bytes(), ".git/HEAD": ""})
    command = [program("actionlint"), "-shellcheck", program("shellcheck")]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
