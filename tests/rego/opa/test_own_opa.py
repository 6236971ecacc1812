"""The life of the OPA that the gate starts."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.errors import OpaError
from policy_gate.limits import MIB, Limits
from policy_gate.rego.opa import binary
from policy_gate.rego.opa.client import Client
from tests.support.opa import engine_with, is_running, opa_processes, policy_set, wait_until
from tests.support.policy_input import CONTEXT, stack_from
from tests.support.programs import REPOSITORY, program

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc, or Linux's limits")

RULES = {
    "small.rego": 'package small\ndeny contains "x"',
    "greedy.rego": 'package greedy\ndeny contains "x" if count(concat("", [sprintf("%0999999d", [n]) '
    "| some n in numbers.range(1, 9999)])) < 0",
}

GATE = """
import os, sys, threading
from tests.support.opa import engine_with

engine = engine_with()
starter = threading.Thread(target=engine.start)
starter.start()
starter.join()
assert engine.is_healthy()
if os.fork():
    print("ready", flush=True)
sys.stdin.read()
"""


@pytest.fixture(scope="module")
def compiled():
    return engine_with().compile([policy_set(RULES)], policy_set({}))


@pytest.fixture
def started():
    """An engine, and the id of its OPA."""
    others = set(opa_processes())
    with engine_with() as engine:
        engine.start()
        assert engine.is_healthy()
        (pid,) = set(opa_processes()) - others
        yield engine, pid


def rules_that_fire(engine, compiled):
    return [hit.rule for hit in engine.evaluate(compiled, stack_from({}), ["small"], CONTEXT).hits]


def parent_of(pid):
    return int(subprocess.check_output(["ps", "-o", "ppid=", "-p", str(pid)]))


def test_closing_ends_opa(started):
    engine, pid = started
    engine.close()
    assert not is_running(pid)
    assert not engine.is_healthy()


def test_opa_dies_with_a_killed_gate_whose_worker_lives_on(tmp_path):
    options = {"cwd": REPOSITORY, "env": {**os.environ, "TMPDIR": str(tmp_path)}}
    with subprocess.Popen([sys.executable, "-c", GATE], stdin=-1, stdout=-1, **options) as gate:
        assert gate.stdout.readline() == b"ready\n"
        (pid,) = opa_processes(gate.pid)
        supervisor = parent_of(pid)
        gate.kill()
        wait_until(lambda: not is_running(pid) and not is_running(supervisor))
    assert list(tmp_path.iterdir()) == []


def test_closing_ends_an_opa_behind_a_script(tmp_path):
    script = tmp_path / "opa"
    script.write_text(f'#!/bin/sh\n"{program("opa")}" "$@"\necho done\n')
    script.chmod(0o755)
    others = set(opa_processes())
    with engine_with(opa=script) as engine:
        engine.start()
        assert engine.is_healthy()
        script_and_opa = set(opa_processes()) - others
    assert len(script_and_opa) == 2
    wait_until(lambda: not any(map(is_running, script_and_opa)))


def test_a_killed_opa_is_restarted(started, compiled):
    engine, pid = started
    assert rules_that_fire(engine, compiled) == ["small"]
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not is_running(pid))
    assert rules_that_fire(engine, compiled) == ["small"]


@linux_only
def test_a_killed_supervisor_takes_opa_along_and_is_replaced(started, compiled):
    engine, pid = started
    os.kill(parent_of(pid), signal.SIGKILL)
    wait_until(lambda: not is_running(pid))
    assert rules_that_fire(engine, compiled) == ["small"]


@linux_only
def test_opa_is_private_and_holds_only_the_rules_that_are_needed(started, compiled):
    engine, pid = started
    command = Path(f"/proc/{pid}/cmdline").read_text()
    environment = Path(f"/proc/{pid}/environ").read_text()
    token = engine._own.token
    assert "--skip-version-check" in command
    assert token not in command + environment
    names = set(re.findall(r"(\w+)=", environment))
    assert names == {"TOKEN_SHA256", "GOGC", "GOMEMLIMIT"}
    rules_that_fire(engine, compiled)
    with requests.Session() as session:
        session.trust_env = False
        url = "http://" + re.search(r"--addr=(127\.0\.0\.1:\d+)", command)[1] + "/v1/policies"
        assert session.get(url).status_code == 401
        assert session.get(url, headers={"Authorization": "Bearer other"}).status_code == 401
        loaded = session.get(url, headers={"Authorization": f"Bearer {token}"}).text
    assert "small" in loaded
    assert "greedy" not in loaded


@pytest.fixture
def sent(monkeypatch):
    """The ids of the modules that go through OPA's API."""
    ids, put_policy = [], Client.put_policy
    monkeypatch.setattr(Client, "put_policy", lambda *given: (ids.append(given[1]), put_policy(*given)))
    return ids


def test_only_the_selected_rules_are_loaded_until_others_are_asked_for(compiled, caplog):
    with engine_with() as engine, caplog.at_level("INFO", "policy_gate"):
        engine.preload(compiled, ["greedy"])
        assert rules_that_fire(engine, compiled) == ["small"]
    assert re.findall(r"Loading (\d+) rules", caplog.text) == ["1", "2"]


@linux_only
def test_opa_starts_with_the_first_rules_and_can_lose_them(compiled, sent):
    others = set(opa_processes())
    with engine_with() as engine:
        engine.preload(compiled)
        assert (rules_that_fire(engine, compiled), sent) == (["small"], [])
        engine.unload(compiled)
        assert (rules_that_fire(engine, compiled), len(sent)) == (["small"], 1)
        (pid,) = set(opa_processes()) - others
        os.kill(pid, signal.SIGKILL)
        wait_until(lambda: not is_running(pid))
        assert (rules_that_fire(engine, compiled), len(sent)) == (["small"], 2)


def test_a_signal_does_not_cut_the_first_module_short():
    """A write to a full pipe ends early when one comes, as after Ctrl-Z."""
    script = """if True:
        import signal, sys
        from pathlib import Path
        from policy_gate.config.environment import Environment
        from policy_gate.rego.opa.client import Client, Endpoint
        from policy_gate.rego.opa.process import OwnOpa
        from tests.support.opa import wait_until

        opa = OwnOpa(Path(sys.argv[1]), Environment({}), 2**31)
        signal.signal(signal.SIGALRM, lambda *_: None)
        signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
        opa.launch("package big\\n#" + "x" * 500_000 + "\\nlast := 1")
        signal.setitimer(signal.ITIMER_REAL, 0)
        client = Client(Endpoint(opa.url, opa.token), 5)
        wait_until(client.is_healthy)
        assert client.query("big", "last", None) == {"result": 1}
    """
    subprocess.run([sys.executable, "-c", script, program("opa")], cwd=REPOSITORY, check=True)


def test_rules_that_opa_cannot_start_with_are_sent_to_it(tmp_path, compiled, sent):
    script = tmp_path / "opa"
    script.write_text(f'#!/bin/sh\ncase "$*" in *stdin) exit 1;; esac\nexec "{program("opa")}" "$@"\n')
    script.chmod(0o755)
    with engine_with(opa=script) as engine:
        assert (rules_that_fire(engine, compiled), len(sent)) == (["small"], 1)


@linux_only
def test_a_rule_that_exhausts_memory_is_named(compiled):
    with engine_with(limits=Limits(opa_bytes=200 * MIB)) as engine:
        found = engine.evaluate(compiled, stack_from({}), compiled.rules, CONTEXT)
    assert [hit.rule for hit in found.hits] == ["small"]
    assert [error.file for error in found.errors] == ["policy/greedy.rego"]


@linux_only
def test_too_little_memory_is_refused_at_once():
    with pytest.raises(OpaError, match="cannot start within opa_bytes = 1,000"):
        engine_with(limits=Limits(opa_bytes=1000)).start()


def test_an_opa_that_cannot_start_says_why(tmp_path, compiled):
    broken = tmp_path / "opa"
    broken.write_text("#!/bin/sh\necho 'unknown flag' >&2\nexit 1\n")
    broken.chmod(0o755)
    with (
        engine_with(opa=broken) as engine,
        pytest.raises(OpaError, match="could not be started: unknown flag"),
    ):
        rules_that_fire(engine, compiled)


def test_where_opa_is_looked_for(tmp_path, monkeypatch):
    places = {name: tmp_path / name / "opa" for name in ("named", "wheel", "path")}
    for file in places.values():
        file.parent.mkdir()
        file.touch(0o755)
    monkeypatch.setattr(binary, "GENERATED", places["wheel"].parent)
    on_path = Environment({"PATH": str(places["path"].parent)})
    named = Environment({**on_path.variables, "POLICY_GATE_OPA": str(places["named"])})
    assert binary.find_opa(Settings(), named) == places["named"]
    places["named"].unlink()
    with pytest.raises(OpaError, match="does not exist"):
        binary.find_opa(Settings(), named)
    for place in ("wheel", "path"):
        assert binary.find_opa(Settings(), on_path) == places[place]
        places[place].unlink()
    with pytest.raises(OpaError, match="was not found"):
        binary.find_opa(Settings(), on_path)


def test_the_client_loads_without_aiohttp_and_leaves_its_package_whole():
    script = """if True:
        import sys
        from policy_gate.rego.opa.client import synchronous_client_class
        assert synchronous_client_class().query_rule
        assert "aiohttp" not in sys.modules
        from opa_client import AsyncOpaClient, OpaClient
    """
    subprocess.run([sys.executable, "-c", script], cwd=REPOSITORY, check=True)
