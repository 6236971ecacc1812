"""As far as is possible without a cluster: the schemas, the cross-references, and the pod's own commands."""

import os
import subprocess
import tomllib
from pathlib import Path

import httpx
import kubernetes_validate
import pytest
import yaml

from policy_gate.cli import serve
from policy_gate.config.settings import Settings
from tests.support.cli import PUBLIC_ACL_RULE, write
from tests.support.programs import free_port, program
from tests.support.service import FAILING, TOKEN, check, verdict
from tools.served import serving, wait_for

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "kubernetes"
KUSTOMIZATION = yaml.safe_load((FOLDER / "kustomization.yaml").read_text())
OBJECTS = {
    each["kind"]: each
    for each in (yaml.safe_load((FOLDER / n).read_text()) for n in KUSTOMIZATION["resources"])
}
POD = OBJECTS["Deployment"]["spec"]["template"]
[GATE], [OPA] = POD["spec"]["containers"], POD["spec"]["initContainers"]
CONFIG = Settings.model_validate(tomllib.loads((FOLDER / "policy-gate.toml").read_text()))


@pytest.mark.parametrize("version", ["1.29", "1.35"])
def test_every_manifest_fits_the_strict_schema(version):
    assert {path.name for path in FOLDER.glob("*.yaml")} == {
        "kustomization.yaml",
        *KUSTOMIZATION["resources"],
    }
    for manifest in OBJECTS.values():
        kubernetes_validate.validate(manifest, version, strict=True)
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate({**OBJECTS["Service"], "spec": {"prots": []}}, version, strict=True)


def test_the_manifests_refer_to_each_other():
    labels, specs = POD["metadata"]["labels"], {kind: each.get("spec") for kind, each in OBJECTS.items()}
    assert specs["Service"]["selector"] == labels
    assert (
        specs["Deployment"]["selector"] == specs["PodDisruptionBudget"]["selector"] == {"matchLabels": labels}
    )
    assert specs["NetworkPolicy"]["podSelector"] == {"matchLabels": labels}
    assert (
        specs["HorizontalPodAutoscaler"]["scaleTargetRef"]["name"]
        == OBJECTS["Deployment"]["metadata"]["name"]
    )
    [port] = GATE["ports"]
    assert [each["targetPort"] for each in specs["Service"]["ports"]] == [port["name"]]
    assert [each["port"] for rule in specs["NetworkPolicy"]["ingress"] for each in rule["ports"]] == [
        port["containerPort"]
    ]
    assert GATE["image"] == OPA["image"] == KUSTOMIZATION["images"][0]["name"]


def test_the_pod_is_confined_and_its_limits_fit_the_config():
    context = POD["spec"]["securityContext"]
    assert context["runAsNonRoot"]
    assert f"USER {context['runAsUser']}:{context['runAsGroup']}" in (ROOT / "Dockerfile").read_text()
    for container in (GATE, OPA):
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert container["securityContext"]["capabilities"] == {"drop": ["ALL"]}
        assert [set(each) for each in container["resources"].values()] == [{"cpu", "memory"}] * 2
    own = CONFIG.serve
    most = int(GATE["resources"]["limits"]["memory"].removesuffix("Gi")) * 2**30
    assert own.workers * own.worker_bytes + own.queue * own.body_bytes < most
    pause = int(GATE["lifecycle"]["preStop"]["exec"]["command"][1])
    assert pause + 3 * own.timeout_seconds < POD["spec"]["terminationGracePeriodSeconds"]


def test_the_gates_arguments_agree_with_the_pod():
    name, *arguments = GATE["args"]
    given = serve.command.make_context(name, arguments).params
    assert (name, given["host"], given["port"]) == ("serve", "0.0.0.0", GATE["ports"][0]["containerPort"])
    assert f"--addr={given['opa_url'].removeprefix('http://')} " in OPA["command"][-1]
    assert f"--diagnostic-addr=0.0.0.0:{OPA['ports'][0]['containerPort']} " in OPA["command"][-1]
    [generated] = KUSTOMIZATION["configMapGenerator"]
    [volume] = [
        v["name"] for v in POD["spec"]["volumes"] if v.get("configMap") == {"name": generated["name"]}
    ]
    [mount] = [each["mountPath"] for each in GATE["volumeMounts"] if each["name"] == volume]
    assert given["config"] == Path(mount, *generated["files"])


def test_the_pods_commands_work_together_and_answer_its_probes(tmp_path):
    """With the image's paths and the pod's addresses moved to this machine's loopback."""
    api, health = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
    script = OPA["command"][-1]
    for written, here in {
        "$$": "$",
        "/opt/policy-gate/bin/opa": str(program("opa")),
        "/opt/policy-gate/authz.rego": "authz.rego",
        "127.0.0.1:8181": api,
        "0.0.0.0:8282": health,
    }.items():
        script = script.replace(written, here)

    def variables(container):
        return {
            each["name"]: f"{TOKEN}-{each['valueFrom']['secretKeyRef']['key']}" for each in container["env"]
        }

    def probes(container):
        return {probe["httpGet"]["path"] for name, probe in container.items() if name.endswith("Probe")}

    write(tmp_path, {"acl.rego": PUBLIC_ACL_RULE})
    arguments = ["--config", FOLDER / "policy-gate.toml", "-p", "acl.rego", f"--opa-url=http://{api}"]
    environment = {"PATH": os.environ["PATH"], **variables(OPA)}
    opa = subprocess.Popen([*OPA["command"][:-1], script], env=environment, cwd=ROOT / "policy_gate/rego/opa")
    try:
        with serving(tmp_path, *arguments, "--workers=1", variables=variables(GATE)) as served:
            assert probes(GATE) == {"/healthz", "/readyz"}
            wait_for(lambda: all(served.http.get(path).status_code == 200 for path in probes(GATE)), 60)
            [path] = probes(OPA)
            assert httpx.get(f"http://{health}{path}", trust_env=False).status_code == 200
            assert httpx.get(f"http://{api}/v1/policies", trust_env=False).status_code == 401
            assert check(served, FAILING).status_code == 401
            served.http.headers["Authorization"] = f"Bearer {TOKEN}-api-token"
            assert verdict(check(served, FAILING)) == "fail"
    finally:
        opa.kill()
        opa.wait()
