import hashlib
import json
import subprocess
from pathlib import Path

import pytest

from policy_gate.archives.zips import read_zip
from policy_gate.config.environment import Environment
from policy_gate.config.settings import PolicySource, Settings
from policy_gate.disk import Cache
from policy_gate.errors import GateError, LimitError, PolicyError, UsageError
from policy_gate.inputs.trees import MemoryTree
from policy_gate.limits import Limits
from policy_gate.model.snapshot import digest_of
from policy_gate.policysets.builtin import builtin_set, library_set
from policy_gate.policysets.load import load_policy_set, policy_set_of_tree
from policy_gate.policysets.publish import Signer, pack
from policy_gate.storage.client import Storage
from tests.support.archives import tar_of, zip_of
from tests.support.cli import write
from tests.support.programs import program

SET = {
    "a.rego": b'package a\n\ndeny contains "no" if input.x in data.lists.banned\n',
    "规则/b c.rego": b'package b\n\ndeny contains "no" if input.y\n',
    "lists/data.json": b'{"banned": ["<x>", 1.0]}',
    "more/data.yaml": b"a: 1\n",
    ".manifest": b'{"revision": "1"}',
}
CLUTTER = {"README.md": b"", "a_test.tf": b"", "b.tf.json": b"{}", ".regal/x.rego": b"", "._a.rego": b"\0"}


def opa():
    return program("opa")


def load(source, key=None, variables=None, **settings):
    settings = Settings(**settings)
    storage = Storage(settings, Environment(variables or {}), Cache(None))
    source = PolicySource(source=source, verify_key=key)
    return load_policy_set(source, settings=settings, storage=storage, region="cn-north-4", opa=opa)


def under(folder, files):
    return {f"{folder}/{path}": content for path, content in files.items()}


def run_opa(*arguments, cwd="."):
    subprocess.run([opa(), *arguments], cwd=cwd, env={}, check=True)


def test_the_same_files_give_the_same_set_in_every_container(minio):
    files = SET | CLUTTER
    archives = {
        "flat.zip": zip_of(files),
        "MAC.ZIP": zip_of(under("policies", files) | {"__MACOSX/policies/._a.rego": b"\0"}),
        "bundle.tar.gz": tar_of(under("", files)),
    }
    everything = under("dir", files) | archives
    write(".", everything)
    bucket, tree = minio.bucket(everything), MemoryTree(everything)
    sets = [load(f"obs://{bucket}/dir/", variables=minio.variables, obs_endpoint=minio.endpoint)]
    for name in ("dir", *archives):
        sets += [
            load(name),
            load(f"obs://{bucket}/{name}", variables=minio.variables, obs_endpoint=minio.endpoint),
            policy_set_of_tree(tree, name, PolicySource(source=name), settings=Settings()),
        ]
    for each in sets:
        assert (each.files, each.sha256) == (SET, digest_of(SET)), each.source
        assert (each.region is not None) == each.source.startswith("obs://")


def test_a_lone_file_is_shown_where_it_lies():
    write(".", under("team", SET))
    policies = load("./team/a.rego")
    assert (policies.source, policies.shown_under, list(policies.files)) == (
        "team/a.rego",
        "team",
        ["a.rego"],
    )


@pytest.mark.parametrize(
    ("reference", "paths"),
    [
        ("data.team.banned", ["team/a.rego", "team/data.json"]),
        ('data["team"].banned', ["team/a.rego", "team/data.json"]),
        ("data.banned", ["a.rego", "data.json"]),
        ("data.team.helpers.banned(data.banned)", ["a.rego", "data.json"]),
    ],
)
def test_data_in_a_zip_of_one_folder_stays_where_the_rules_read_it(reference, paths):
    write(".", {"p.zip": zip_of({"team/a.rego": f"x := {reference}", "team/data.json": '{"banned": []}'})})
    assert list(load("p.zip").files) == paths


@pytest.mark.parametrize(
    ("files", "source", "cause"),
    [
        ({}, "nowhere", "no such file"),
        ({"p/data.json": b"{}"}, "p", "No rule loaded"),
        ({"p.zip": zip_of(CLUTTER)}, "p.zip", "No rule loaded"),
        ({"p.txt": b"package a"}, "p.txt", "No rule loaded"),
        ({"p.tar.gz": b"junk"}, "p.tar.gz", "corrupt"),
    ],
)
def test_a_source_without_policies_is_an_error(files, source, cause):
    write(".", files)
    with pytest.raises(GateError, match=cause):
        load(source)


def test_links_in_a_folder_of_policies():
    write(".", {"p/..data/a.rego": b"package a"})  # as Kubernetes mounts a ConfigMap
    Path("p/a.rego").symlink_to("..data/a.rego")
    assert load("p").files == {"a.rego": b"package a"}
    Path("p/loop").symlink_to(".")
    with pytest.raises(LimitError):
        load("p")
    Path("p/loop").unlink()
    Path("p/b.rego").symlink_to("gone.rego")
    with pytest.raises(GateError, match="points to nothing"):
        load("p")


def test_pins():
    data = zip_of(SET)
    write(".", {"p#1.zip": data})
    for pin in (digest_of(SET), hashlib.sha256(data).hexdigest().upper()):
        assert load(f"p#1.zip#sha256={pin}").source == "p#1.zip"
    assert load(f"builtin#sha256={builtin_set().sha256}").files == builtin_set().files
    for source in ("p#1.zip", "builtin"):
        with pytest.raises(PolicyError, match="do not match their pin"):
            load(f"{source}#sha256={'0' * 64}")
    for mistyped in ("#sha256=", "#sha256=abc", f"#sha256:{digest_of(SET)}", f"#sha512={digest_of(SET)}"):
        with pytest.raises(UsageError, match="pin must be"):
            load(f"p#1.zip{mistyped}")


def test_the_built_in_rules_and_the_library_are_apart():
    assert "tf.rego" in library_set().files
    assert any(path.startswith("obs/") for path in builtin_set().files)
    assert not any(
        path.startswith("lib/") or path.endswith((".tf", "_test.rego")) for path in builtin_set().files
    )


@pytest.mark.parametrize("suffix", [".zip", ".tar.gz"])
def test_packing_keeps_the_digest_even_of_a_set_in_one_folder(suffix):
    write("p", {"rules/a.rego": b"package a"})
    write(".", {f"p{suffix}": pack(load("p"), suffix, Limits())})
    assert load(f"p{suffix}").sha256 == load("p").sha256


@pytest.fixture
def signed(keys):
    """The files of a set signed with the RSA key."""
    write("p", SET)
    packed = pack(load("p"), ".zip", Limits(), Signer(keys["rsa"].private, "RS256", opa))
    return read_zip(packed, "p.zip", Limits()).files


@pytest.mark.parametrize(("pair", "algorithm"), [("rsa", "RS256"), ("rsa", "PS512"), ("ec", "ES256")])
def test_stock_opa_accepts_our_signature_and_so_do_we(keys, pair, algorithm):
    write("p", SET)
    write(".", {"p.tar.gz": pack(load("p"), ".tar.gz", Limits(), Signer(keys[pair].private, algorithm, opa))})
    run_opa("build", "-b", "p.tar.gz", "--verification-key", keys[pair].public, "--signing-alg", algorithm)
    policies = load("p.tar.gz", keys[pair].public)
    assert (policies.signature_verified, policies.sha256) == (True, digest_of(SET))
    assert not load("p.tar.gz").signature_verified


def test_we_accept_the_signatures_of_stock_opa(keys):
    write("p", SET)
    run_opa("build", "-b", "p", "--signing-key", keys["rsa"].private, "-o", "built.tar.gz")
    assert load("built.tar.gz", verify_key=keys["rsa"].public).signature_verified
    write(".", {"secret": "a shared dummy secret"})
    run_opa("sign", "-b", "p", "--signing-key", "secret", "--signing-alg", "HS256", "-o", "p")
    assert load("p", "secret").signature_verified


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"a.rego": b"package a"}, "a.rego has changed"),
        ({"lists/data.json": b'{"banned": []}'}, "lists/data.json has changed"),
        ({"extra.rego": b"package a"}, "does not cover extra.rego"),
        ({"lists/extra.yaml": b"a: 1"}, "does not cover lists/extra.yaml"),
        ({"a.rego": None}, "a.rego was signed, but is missing"),
        ({".signatures.json": None}, "no signature"),
        ({".signatures.json": b"[]"}, "does not hold one OPA signature"),
        ({".signatures.json": b'{"signatures": []}'}, "does not hold one OPA signature"),
    ],
)
def test_any_change_to_a_signed_set_is_refused(keys, signed, change, cause):
    write(".", {"p.zip": zip_of({path: data for path, data in (signed | change).items() if data})})
    with pytest.raises(PolicyError, match=cause):
        load("p.zip", keys["rsa"].public)


def test_only_the_holder_of_the_private_key_can_sign(keys, signed):
    def refused(files, pair):
        write(".", {"p.zip": zip_of(files)})
        with pytest.raises(PolicyError, match="not made with the key"):
            load("p.zip", keys[pair].public)

    refused(signed, "ec")
    for key, algorithm in [(keys["other"].private, "ES256"), (keys["ec"].public, "HS256")]:
        run_opa("sign", "-b", ".", "--signing-key", key, "--signing-alg", algorithm, "-o", "..", cwd="p")
        refused(SET | {".signatures.json": Path(".signatures.json").read_bytes()}, "ec")
    claims = json.loads(signed[".signatures.json"])["signatures"][0].split(".")[1]
    unsigned = json.dumps({"signatures": [f"eyJhbGciOiJub25lIn0.{claims}."]})  # {"alg":"none"}
    refused(SET | {".signatures.json": unsigned}, "rsa")


def test_a_key_for_all_sources_leaves_out_the_built_in_rules(keys):
    assert not load("builtin", verify_key=keys["rsa"].public).signature_verified
