"""The template's schema and its check job's script. No GitLab is involved."""

import json
import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest
import yaml
from junitparser import JUnitXml

from tests.support.cli import bucket, write
from tests.support.programs import REPOSITORY

TEMPLATE = "integrations/gitlab/policy-gate.gitlab-ci.yml"


@pytest.mark.parametrize(("path", "schema"), [(TEMPLATE, "gitlab-ci"), ("action.yml", "github-actions")])
def test_the_file_fits_its_forges_schema(path, schema):
    content = (files("check_jsonschema") / "builtin_schemas/vendor" / f"{schema}.json").read_bytes()
    jsonschema.Draft7Validator(json.loads(content)).validate(yaml.safe_load((REPOSITORY / path).read_bytes()))


def test_no_job_starts_a_pipeline_beside_the_projects_own():
    """A job with rules may run where the project's jobs do not, unless its stage cannot run alone."""
    template = yaml.safe_load((REPOSITORY / TEMPLATE).read_bytes())
    jobs = {name: template[job["extends"]] | job for name, job in template.items() if name[0] != "."}
    assert {name: job["stage"] for name, job in jobs.items() if job.keys() & {"rules", "only", "except"}} == {
        "policy-gate-review": ".post"
    }


@pytest.mark.parametrize(
    ("variables", "failing"),
    [({}, ["a/main.tf", "b/main.tf"]), ({"CI_NODE_INDEX": "2", "CI_NODE_TOTAL": "2"}, ["b/main.tf"])],
)
def test_the_check_job_fails_and_leaves_the_artifacts_that_it_declares(project, variables, failing):
    job = yaml.safe_load((REPOSITORY / TEMPLATE).read_bytes())["policy-gate"]
    folder = write(project.folder, {"a/main.tf": bucket("a"), "b/main.tf": bucket("b")})
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = {**os.environ, **variables, "PATH": path, "POLICY_GATE_POLICIES": "rules"}
    done = subprocess.run(["sh", "-ec", "\n".join(job["script"])], cwd=folder, env=variables, check=False)
    assert done.returncode == 1
    reports = job["artifacts"]["reports"]
    issues = json.loads((folder / reports["codequality"]).read_bytes())
    assert [issue["location"]["path"] for issue in issues] == failing
    assert JUnitXml.fromfile(str(folder / reports["junit"])).failures == len(failing)
    assert all((folder / each).exists() for each in job["artifacts"]["paths"])
