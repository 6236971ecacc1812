"""Starting, overload, failures and ending. Each service here lives through several of them."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
import pytest

from policy_gate.cli import serve
from tests.support.archives import zip_of
from tests.support.cli import PUBLIC_ACL_RULE, bucket, gate, gate_process, write
from tests.support.fake_obs import DENIED, running_fake_obs
from tests.support.opa import SharedOpa, is_running, wait_until
from tests.support.service import ENDLESS, FAILING, PASSING, TOKEN, check, error, verdict
from tools.served import serving


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path, {"acl.rego": PUBLIC_ACL_RULE})


def connect(served):
    return socket.create_connection(("127.0.0.1", urlsplit(served.url).port), timeout=60)


def begin_upload(served, body):
    """A request whose last byte has not been sent."""
    connection = connect(served)
    head = "POST /v1/checks HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/zip\r\n"
    connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body[:-1])
    return connection


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--host", "0.0.0.0"], "needs a token"),
        (["--host", "0"], "needs a token"),
        (["--port", "70000"], "serve.port"),
        (["--port=0", "--allow-bucket", "obs://a-bucket/"], "bare name"),
        (["--port=0", "--baseline", "none.json"], "Cannot read the baseline"),
    ],
)
def test_a_wrong_setting_stops_it_from_starting(folder, monkeypatch, arguments, words):
    monkeypatch.setenv("POLICY_GATE_API_TOKEN", " \n")
    run = gate("serve", *arguments, cwd=folder)
    assert (run.status, words in run.err) == (2, True), run.err


def test_a_port_that_is_taken_is_named(folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = gate("serve", "--port", taken.getsockname()[1], cwd=folder)
    assert (run.status, "Cannot listen on 127.0.0.1" in run.err) == (2, True)


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(serve, "find_spec", lambda name: name != "uvicorn")
    run = gate("serve")
    assert (run.status, "pip install '.[server]'" in run.err) == (2, True)


def test_policies_that_do_not_compile_stop_it_from_starting(folder):
    write(folder, {"acl.rego": "package a\ndeny contains if {"})
    run = gate_process("serve", "--port=0", "-p", "acl.rego", cwd=folder)
    assert (run.status, "acl.rego:2" in run.err) == (2, True), run.err


def test_heavy_checks_are_bounded_and_stall_nobody(folder):
    write(folder, {"policy-gate.toml": "[serve]\nqueue = 1\n[waiver_policy]\ninline = true"})
    with (
        serving(folder, "-p", "acl.rego", "--workers=2", "--timeout=3") as served,
        ThreadPoolExecutor() as pool,
    ):
        assert verdict(check(served, "# policy-gate:waive public-acl A website\n" + FAILING)) == "pass"
        assert error(served.http.get("/v1/rules", headers={"Host": "rebound.test"}))[0] == 403

        heavy = pool.submit(check, served, ENDLESS)
        wait_until(lambda: served.metric("checks_in_progress") == 1)
        assert [verdict(check(served, each)) for each in (PASSING, FAILING)] == ["pass", "fail"]
        assert not heavy.done()

        with begin_upload(served, b"ab") as slow, begin_upload(served, b"ab"), begin_upload(served, b"ab"):
            wait_until(lambda: served.metric("checks_in_progress") == 3)
            full = check(served, PASSING)
            assert (error(full), full.headers["Retry-After"]) == ((429, "The queue is full"), "1")
            assert slow.recv(12) == b"HTTP/1.1 408"
        assert error(heavy.result()) == (503, "The check's time is over the limit (timeout_seconds = 3)")
        wait_until(lambda: served.metric("worker_restarts_total", reason="timeout") == 1)
        wait_until(lambda: served.metric("workers") == 2)
        assert served.metric("checks_in_progress") == 0
        assert verdict(check(served, FAILING)) == "fail"


def test_workers_are_replaced_and_never_outlive_the_service(folder):
    write(folder, {"policy-gate.toml": "[serve]\nworker_bytes = 200_000_000"})
    with serving(folder, "-p", "acl.rego", "--workers=1") as served, ThreadPoolExecutor() as pool:
        greedy = "".join(f'locals {{ a{n} = format("%10000000s", {n}) }}\n' for n in range(40))
        status, message = error(check(served, greedy))
        assert (status, "worker_bytes" in message) == (422, True)
        assert verdict(check(served, FAILING)) == "fail"

        def busy_worker():
            running = pool.submit(check, served, ENDLESS)
            wait_until(lambda: served.metric("checks_in_progress") == 1)
            return running, served.processes("worker")[0].pid

        running, worker = busy_worker()
        os.kill(worker, signal.SIGKILL)
        assert error(running.result()) == (503, "The worker died during the check")
        assert verdict(check(served, FAILING)) == "fail"

        running, worker = busy_worker()
        family = [each.pid for each in served.processes()]
        served.process.kill()
        wait_until(lambda: not any(map(is_running, family)), seconds=10)
        assert isinstance(running.exception(), httpx.TransportError)


def test_sigterm_drains_and_exits_0(folder):
    body = zip_of({"main.tf": FAILING})
    with serving(folder, "-p", "acl.rego", "--workers=1") as served, begin_upload(served, body) as upload:
        wait_until(lambda: served.metric("checks_in_progress") == 1)
        family = served.processes()
        for process in family:  # as systemd does
            os.kill(process.pid, signal.SIGTERM)
        wait_until(lambda: served.events("draining"))
        upload.sendall(body[-1:])
        answer = upload.makefile("rb").read()
        assert answer.startswith(b"HTTP/1.1 200")
        assert b'"verdict": "fail"' in answer
        assert served.process.wait(60) == 0
        assert served.events("stopped")[0]["drained"]
        wait_until(lambda: not any(is_running(each.pid) for each in family))


def test_it_outlasts_obs_and_its_sidecar(tmp_path):
    stricter = PUBLIC_ACL_RULE.replace('startswith(r.values.acl, "public")', 'r.values.acl != "private"')
    shared = bucket("a", '"log-delivery-write"')
    with running_fake_obs() as obs, SharedOpa(tmp_path, token=TOKEN) as opa:
        obs.objects["set.zip"] = zip_of({"acl.rego": PUBLIC_ACL_RULE})
        obs.answers["get"] = DENIED
        arguments = ["-p", "obs://policies/set.zip", "--obs-endpoint", obs.endpoint, "--region", obs.region]
        arguments += ["--opa-url", opa.url, "--refresh=0.2", "--workers=1", "--allow-bucket=templates"]
        with serving(tmp_path, *arguments, variables={"POLICY_GATE_OPA_TOKEN": TOKEN}) as served:

            def readiness():
                return served.http.get("/readyz").status_code

            assert (readiness(), served.http.get("/healthz").status_code) == (503, 200)
            assert error(check(served, PASSING)) == (503, "No policies are loaded yet")
            obs.answers.clear()
            wait_until(lambda: readiness() == 200)
            assert verdict(check(served, shared)) == "pass"
            assert error(check(served, shared, region="cn-east-3"))[0] == 422
            [first] = opa.loaded()

            for bad in (zip_of({"acl.rego": "package a\ndeny {{"}), zip_of({"a.rego": "package a"}), b"PK"):
                failures = len(served.events("policy_refresh_failed"))
                obs.objects["set.zip"] = bad
                wait_until(lambda count=failures: len(served.events("policy_refresh_failed")) > count)
                assert served.events("policy_refresh_failed")[-1]["kept_last_good"]
                assert (served.metric("policy_stale"), readiness()) == (1, 200)
                assert verdict(check(served, FAILING)) == "fail"

            obs.objects["set.zip"] = zip_of({"acl.rego": stricter})
            wait_until(lambda: served.metric("policy_stale") == 0)
            response = check(served, shared)
            assert verdict(response) == "fail"
            assert served.metric("policy_rules", sha256=response.json()["policies"][0]["sha256"]) == 1
            wait_until(lambda: len(opa.get("data/policy_gate_leases")) == 1)
            assert first not in opa.loaded()

            leases = opa.get("data/policy_gate_leases")
            assert verdict(check(served, "locals {}")) == "pass"
            assert opa.get("data/policy_gate_leases") == leases

            obs.answers["get"] = DENIED
            response = check(served, template_uri="obs://templates/main.tf")
            assert (error(response)[0], response.json()["errors"][0]["hint"]) == (502, None)

            opa.kill()
            response = check(served, PASSING)
            assert error(response) == (503, "OPA is not available")
            assert opa.url not in response.text
            wait_until(lambda: readiness() == 503)
            assert served.metric("opa_up") == 0
            opa.start()
            wait_until(lambda: readiness() == 200)
            assert len(opa.loaded()) == 1
            assert verdict(check(served, shared)) == "fail"
