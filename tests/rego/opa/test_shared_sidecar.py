"""What can go wrong only with an OPA that the gate does not own."""

import json
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from policy_gate.errors import OpaError, UsageError
from policy_gate.rego.opa import sidecar
from tests.support.opa import SharedOpa, engine_with, policy_set
from tests.support.policy_input import CONTEXT, stack_from
from tests.support.programs import free_port

STACK = stack_from({"bucket.a": {}})


@pytest.fixture(scope="module")
def compiled():
    files = {
        "a.rego": "package a\ndeny contains data.word if input.resources.bucket[_]",
        "b.rego": 'package b\ndeny contains "b" if input.resources.disk[_]',
        "data.json": '{"word": "found"}',
    }
    return engine_with().compile([policy_set(files)], policy_set({}))


def messages(engine, compiled, rules=("a",)):
    return [hit.message for hit in engine.evaluate(compiled, STACK, rules, CONTEXT).hits]


def check(compiled, **settings):
    with engine_with(**settings) as engine:
        return messages(engine, compiled)


@contextmanager
def impostor(status, body):
    """A server that gives one answer to everything."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body.encode())

        do_GET = do_POST = do_PUT = answer  # noqa: N815

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_set_is_loaded_once_for_all_gates(tmp_path, compiled, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "")
    with SharedOpa(tmp_path, arguments=["--v0-compatible"]) as opa:
        assert check(compiled, **opa.settings) == ["found"]
        (name,) = opa.loaded()
        namespace = next(iter(compiled.code.data))
        opa.put(f"data/{name}/__gate/{namespace}/word", "not loaded again")
        assert check(compiled, opa_url=f"{opa.url}/v1/") == ["not loaded again"]


def test_old_sets_are_cleared_and_a_gate_that_misses_one_loads_it_again(tmp_path, compiled, monkeypatch):
    with SharedOpa(tmp_path) as opa, engine_with(**opa.settings) as patient:
        assert messages(patient, compiled) == ["found"]
        (first,) = opa.loaded()
        opa.put(f"data/policy_gate_leases/{first.partition('/')[2]}", {"used": time.time() - 7 * 24 * 3600})
        check(replace(compiled, digest="next"), **opa.settings)
        assert first not in opa.loaded()
        assert messages(patient, compiled) == ["found"]
        monkeypatch.setattr(sidecar, "_KEPT_MODULES", 2)
        for number in range(5):
            check(replace(compiled, digest=str(number)), **opa.settings)
        assert 2 <= len(opa.loaded()) == len(opa.get("data/policy_gate_leases")) <= 4


def test_a_restart_is_recovered_from_and_a_sidecar_that_stays_down_is_an_error(
    tmp_path, compiled, monkeypatch
):
    with SharedOpa(tmp_path) as opa, engine_with(**opa.settings) as engine:
        assert messages(engine, compiled) == ["found"]
        opa.kill()
        assert not engine.is_healthy()
        comeback = threading.Timer(0.2, opa.start)
        comeback.start()
        assert messages(engine, compiled) == ["found"]
        comeback.join()
        opa.kill()
        monkeypatch.setattr(sidecar, "_RESTART_SECONDS", 0.1)
        with pytest.raises(OpaError, match="cannot be reached"):
            messages(engine, compiled)


@pytest.mark.parametrize("rules", [["a"], ["b"]], ids=["a rule applies", "no rule applies"])
def test_there_is_no_fallback(compiled, rules):
    engine = engine_with(opa_url=f"http://127.0.0.1:{free_port()}")
    with pytest.raises(OpaError, match="cannot be reached: Connection refused"):
        messages(engine, compiled, rules)


def test_a_wrong_token_or_authority_is_named(tmp_path, compiled):
    with SharedOpa(tmp_path, token="right", tls=True) as opa:
        with pytest.raises(OpaError, match="refused the gate's token") as caught:
            check(compiled, **{**opa.settings, "opa_token": "hunter2"})
        assert "hunter2" not in repr(caught.value)
        with pytest.raises(OpaError, match=r"TLS with .* failed: .*certificate"):
            check(compiled, **{**opa.settings, "opa_ca_file": None})


def test_client_certificates(tmp_path, compiled):
    with SharedOpa(tmp_path, tls=True, client_certificates=True) as opa:
        assert check(compiled, **opa.settings) == ["found"]
        with pytest.raises(OpaError):
            check(compiled, opa_url=opa.url, opa_ca_file=opa.settings["opa_ca_file"])


def test_a_sidecar_that_takes_no_policies_says_so(tmp_path, compiled):
    (tmp_path / "own.rego").write_text("package own")
    with SharedOpa(tmp_path, arguments=["--bundle", tmp_path]) as opa, pytest.raises(OpaError) as caught:
        check(compiled, **opa.settings)
    assert "roots" in caught.value.hint


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (200, "{}"),
        (200, "[]"),
        (200, "<html>"),
        (200, json.dumps({"result": {"stamp": "other", "resources": 0, "values": {}}})),
        (301, ""),
        (404, "Not found"),
        (503, ""),
    ],
)
def test_no_other_answer_is_taken_for_a_pass(compiled, status, body):
    with impostor(status, body) as url, pytest.raises(OpaError):
        check(compiled, opa_url=url)


@pytest.mark.parametrize(
    "settings",
    [
        {"opa_url": "localhost:8181"},
        {"opa_url": "http://user:hunter2@127.0.0.1:1"},
        {"opa_url": "http://127.0.0.1:port"},
        {"opa_url": "http://127.0.0.1:1", "opa_token": "hunter2\nmore"},
        {"opa_url": "https://127.0.0.1:1", "opa_ca_file": "missing.pem"},
    ],
)
def test_bad_settings_are_refused_without_being_quoted(settings):
    with pytest.raises(UsageError) as caught:
        engine_with(**settings).start()
    assert "hunter2" not in repr(caught.value)
