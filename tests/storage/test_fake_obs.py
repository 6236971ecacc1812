"""What MinIO cannot show: OBS's own answers, and servers that misbehave."""

import itertools
import json
import logging
import threading
import traceback

import pytest

from policy_gate.errors import LimitError, RegionError, StorageError, UsageError
from policy_gate.limits import Limits
from policy_gate.model.origin import RegionEvidence
from policy_gate.storage import transport
from policy_gate.storage.client import AlreadyExistsError, BucketNotAllowedError
from policy_gate.storage.region import require_region
from tests.support.fake_obs import DENIED, error, listing, running_fake_obs

HERE, THERE = "cn-north-4", "ap-southeast-1"
PLAIN = "obs://pol/a.rego"
REGIONAL = f"https://pol.obs.{HERE}.myhuaweicloud.com/a.rego"
SILENT = {"head": DENIED, "list": DENIED, "location": DENIED}


def files_under(storage, address="obs://pol/p/"):
    return storage.get_object_or_prefix(address, HERE, lambda name: name.endswith(".rego")).files


def test_the_claim_of_an_address_is_checked_before_any_request(obs, storage_at):
    with pytest.raises(RegionError) as caught:
        storage_at(obs, allow_unverified_region=True).get(f"{REGIONAL}?Signature=HUSH", THERE)
    assert str(caught.value) == f"{REGIONAL} is in region {HERE}, but the stack's region is {THERE}"
    assert obs.requests == []


def ways_to_name(region):
    constraint = f"<LocationConstraint>\n  {region}\n</LocationConstraint>"
    return [
        {"head": (200, {"x-obs-bucket-location": region}, b"")},
        {"head": (301, {"x-amz-bucket-region": region}, b"")},
        {"list": (200, {"x-amz-bucket-region": region}, listing([])[2])},
        {"list": error(400, "AuthorizationHeaderMalformed", f"<Region>{region}</Region>")},
        {
            "location": (
                200,
                {},
                f"<CreateBucketConfiguration>{constraint}</CreateBucketConfiguration>".encode(),
            )
        },
        {"location": (200, {}, f'<Location xmlns="http://obs.example/doc/">{region}</Location>'.encode())},
        {"get": (200, {"x-amz-bucket-region": region}, b"package a")},
    ]


@pytest.mark.parametrize("answers", ways_to_name(HERE))
def test_each_way_for_a_bucket_to_name_its_region(obs, storage_at, answers):
    obs.answers = SILENT | answers
    assert storage_at(obs).get(PLAIN, HERE).evidence == RegionEvidence(PLAIN, HERE, "bucket")


@pytest.mark.parametrize("answers", ways_to_name(THERE))
@pytest.mark.parametrize("stack_region", [HERE, None])
def test_the_bucket_overrules_the_address(obs, storage_at, answers, stack_region):
    obs.answers = SILENT | answers
    with pytest.raises(RegionError, match=f"is in region {THERE}, but .* {HERE}"):
        storage_at(obs, allow_unverified_region=True).get(REGIONAL, stack_region)
    assert obs.calls.count("get") == ("get" in answers)


def test_a_bucket_that_does_not_say_leaves_the_address_or_nothing(obs, storage_at):
    obs.answers = SILENT
    assert storage_at(obs).get(REGIONAL, HERE).evidence.established_by == "address"
    with pytest.raises(RegionError, match="cannot be established"):
        storage_at(obs).get(PLAIN, HERE)
    allowed = storage_at(obs, allow_unverified_region=True).get(PLAIN, HERE)
    assert allowed.evidence == RegionEvidence(PLAIN, None, "unverified")


def test_an_unknown_stack_region_is_settled_afterwards(obs, storage_at):
    evidence = storage_at(obs).get(PLAIN, None).evidence
    require_region(evidence, HERE, False)
    require_region(evidence, None, True)
    with pytest.raises(RegionError, match=THERE):
        require_region(evidence, THERE, True)
    with pytest.raises(RegionError) as caught:
        require_region(evidence, None, False)
    assert "--region" in caught.value.hint


def test_a_custom_domain_needs_leave_and_gets_no_keys(obs, storage_at):
    with running_fake_obs() as stranger:
        stranger.answers["get"] = (200, {"x-amz-bucket-region": HERE}, b"x")
        address = f"{stranger.endpoint}/pol/模块 a.rego"
        with pytest.raises(RegionError, match="cannot be established"):
            storage_at(obs).get(address, HERE)
        assert stranger.requests == []
        lenient = storage_at(obs, allow_unverified_region=True)
        assert lenient.get(address, HERE).evidence.established_by == "unverified"
        with pytest.raises(RegionError, match=THERE):
            lenient.get(address, THERE)
    assert {request.key for request in stranger.requests} == {"模块 a.rego"}
    assert not any("dummy" in str(request.headers) for request in stranger.requests)


@pytest.mark.parametrize("address", [PLAIN, f"{REGIONAL}?Signature=x"])
def test_redirects_are_not_followed(obs, storage_at, address):
    with running_fake_obs() as other:
        obs.answers["get"] = (307, {"Location": f"{other.endpoint}/pol/a.rego"}, b"")
        with pytest.raises(StorageError, match="redirects are not followed"):
            storage_at(obs).get(address, HERE)
    assert (obs.calls, other.calls) == (["head", "get"], [])


def test_a_pre_signed_address_goes_to_the_endpoint_with_its_own_signature(obs, storage_at):
    storage_at(obs).get(f"{REGIONAL}?AccessKeyId=a&Signature=b%2B", HERE)
    request = obs.requests[-1]
    assert (request.path, request.query["Signature"]) == ("/pol/a.rego", "b+")
    assert "Authorization" not in request.headers


def test_only_allowed_buckets_are_touched(obs, storage_at):
    storage = storage_at(obs, allowed_buckets={"pol"}, allow_unverified_region=True)
    with running_fake_obs() as stranger:
        for address in ("obs://other/a.rego", f"{obs.endpoint}/other/a", f"{stranger.endpoint}/pol/a.rego"):
            with pytest.raises(BucketNotAllowedError):
                storage.get(address, HERE)
    assert obs.requests == stranger.requests == []
    assert storage.get(PLAIN, HERE).content == b"package a"


def test_a_prefix_is_paged_in_the_way_that_obs_supports(obs, storage_at):
    wanted = {f"d/{number}.rego": b"%d" % number for number in range(5)}
    obs.objects |= {f"p/{name}": content for name, content in wanted.items()}
    obs.objects |= {"p": b"", "p/": b"", "p/d/": b"", "p/README.md": b"", "p2/x.rego": b""}
    assert files_under(storage_at(obs)) == files_under(storage_at(obs), "obs://pol/p") == wanted
    assert all(request.query.keys() <= {"prefix", "marker"} for request in obs.requests)
    assert not any("checksum" in str(request.headers).lower() for request in obs.requests)


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (listing(["p/a.rego"], truncated=True), "does not advance"),
        (listing([], truncated=True), "does not advance"),
        (
            lambda request: listing([], True, f"<NextMarker>{request.query.get('marker')}x</NextMarker>"),
            "advance",
        ),
        (listing(["elsewhere/a.rego"]), "not one that OBS would give"),
        ((200, {}, b"<html>Sign in</html>"), "not one that OBS would give"),
        ((200, {}, b"hello"), "not one that OBS would give"),
        (listing(["p/../a.rego"]), '".." part'),
        (listing(["p/gone.rego"]), "gone.rego in obs://pol/p/: the object does not exist"),
    ],
)
def test_a_prefix_is_read_whole_or_not_at_all(obs, storage_at, page, cause):
    obs.answers["list"] = page
    with pytest.raises(StorageError, match=cause):
        files_under(storage_at(obs))


@pytest.mark.parametrize("limit", [{"files": 2}, {"file_bytes": 9}, {"unpacked_bytes": 25}])
def test_limits_on_a_prefix(obs, storage_at, limit):
    obs.objects = {f"p/{number}.rego": bytes(10) for number in range(3)}
    with pytest.raises(LimitError, match=f"{next(iter(limit))} ="):
        files_under(storage_at(obs, limits=Limits(**limit)))


def test_endless_answers_end(obs, storage_at, monkeypatch):
    storage = storage_at(obs, limits=Limits(file_bytes=100_000))
    obs.answers["get"] = (200, {}, itertools.repeat(bytes(4096)))
    with pytest.raises(LimitError, match="file_bytes"):
        storage.get(PLAIN, HERE)
    obs.answers["get"] = (403, {}, itertools.repeat(bytes(4096)))
    with pytest.raises(StorageError, match="access denied"):
        storage.get(PLAIN, HERE)
    obs.answers["get"] = (200, {}, itertools.repeat(b"x"))
    monkeypatch.setattr(transport, "TRANSFER_SECONDS", 0)
    with pytest.raises(StorageError, match="transfer took more than"):
        storage.get(PLAIN, HERE)


def test_a_silent_server_times_out(obs, storage_at, monkeypatch):
    released = threading.Event()
    obs.answers["head"] = lambda request: released.wait() and DENIED
    monkeypatch.setattr(transport, "SILENCE_SECONDS", 0.05)
    transport._session.cache_clear()
    try:
        with pytest.raises(StorageError, match="timed out"):
            storage_at(obs).get(PLAIN, HERE)
    finally:
        released.set()
        transport._session.cache_clear()


@pytest.mark.parametrize("trouble", [error(503, "SlowDown"), (200, {"Content-Length": 99}, b"pack")])
def test_passing_trouble_is_retried_twice(obs, storage_at, trouble):
    obs.answers["get"] = lambda request: trouble if obs.calls.count("get") % 3 else obs.usual(request)
    assert storage_at(obs).get(PLAIN, HERE).content == b"package a"
    obs.answers["get"] = trouble
    with pytest.raises(StorageError):
        storage_at(obs).get(PLAIN, HERE)
    assert obs.calls.count("get") == 6


def test_the_cache_is_revalidated_and_never_stands_in_for_the_server(obs, storage_at):
    def read():
        return storage_at(obs).get_object_or_prefix(PLAIN, HERE, bool).content

    assert read() == read() == b"package a"
    assert ["If-None-Match" in each.headers for each in obs.requests if each.call == "get"] == [False, True]
    obs.objects["a.rego"] = b"package b"
    assert read() == b"package b"
    obs.answers["get"] = error(500, "InternalError")
    with pytest.raises(StorageError, match="server failed"):
        read()


def test_a_damaged_cache_is_fetched_again_and_templates_are_never_cached(obs, storage_at, tmp_path):
    storage = storage_at(obs)
    storage.get(PLAIN, HERE)
    assert not (tmp_path / "cache").exists()
    storage.get_object_or_prefix(PLAIN, HERE, bool)
    (entry,) = (tmp_path / "cache" / "objects").iterdir()
    entry.write_bytes(entry.read_bytes()[:-1])
    assert storage.get_object_or_prefix(PLAIN, HERE, bool).content == b"package a"


@pytest.mark.parametrize("address", [PLAIN, f"{REGIONAL}?AccessKeyId=HUSH&Signature=HUSH"])
@pytest.mark.parametrize(
    "answer",
    [
        error(403, "SignatureDoesNotMatch", "<Message>HUSH</Message><AccessKeyId>HUSH</AccessKeyId>"),
        (200, {"Content-Length": 99}, b"cut"),
    ],
)
def test_no_key_or_signature_reaches_an_error_or_a_log(obs, storage_at, caplog, address, answer):
    caplog.set_level(logging.DEBUG)
    keys = {"HW_ACCESS_KEY": "HUSH", "HW_SECRET_KEY": "HUSH", "HW_SECURITY_TOKEN": "HUSH"}
    obs.answers["get"] = answer
    with pytest.raises(StorageError) as caught:
        storage_at(obs, keys).get(address, HERE)
    assert obs.requests[0].headers["x-amz-security-token"] == "HUSH"
    assert "HUSH" not in "".join(traceback.format_exception(caught.value)) + repr(caught.value) + caplog.text
    logging.getLogger("urllib3.connectionpool").debug("the host program's own request")
    assert "the host program's own request" in caplog.text


def test_the_metadata_service_is_asked_only_when_told_to(obs, storage_at):
    keys = {"credential": {"access": "agency", "secret": "dummy", "securitytoken": "dummy"}}
    with running_fake_obs() as metadata:
        metadata.answers = {"put": (200, {}, b"ticket"), "get": (200, {}, json.dumps(keys).encode())}
        variables = {"POLICY_GATE_METADATA_URL": metadata.endpoint}
        storage_at(obs, variables).get(PLAIN, HERE)
        assert metadata.requests == []
        assert "Authorization" not in obs.requests[-1].headers
        storage_at(obs, variables, use_metadata_service=True).get(PLAIN, HERE)
        assert metadata.requests[-1].headers["X-Metadata-Token"] == "ticket"
        assert "Credential=agency/" in obs.requests[-1].headers["Authorization"]
        metadata.answers = {"put": error(404, "None"), "get": (200, {}, b"[]")}
        with pytest.raises(StorageError, match="gave no keys"):
            storage_at(obs, variables, use_metadata_service=True).get(PLAIN, HERE)


def test_content_is_kept_on_servers_without_conditional_writes(obs, storage_at):
    def put(request):
        return error(501, "NotImplemented") if request.headers["If-None-Match"] else obs.usual(request)

    obs.answers["put"] = put
    storage = storage_at(obs)
    assert storage.put("obs://pol/new", b"one", HERE).created
    with pytest.raises(AlreadyExistsError):
        storage.put("obs://pol/new", b"two", HERE)
    assert obs.objects["new"] == b"one"
    assert not any("checksum" in str(request.headers).lower() for request in obs.requests)


def test_nothing_is_written_until_the_region_is_confirmed(obs, storage_at):
    for region in (THERE, None):
        with pytest.raises(RegionError):
            storage_at(obs).put("obs://pol/new", b"x", region)
    with pytest.raises(UsageError, match="only be read"):
        storage_at(obs).put(f"{REGIONAL}?Signature=x", b"x", HERE)
    assert "put" not in obs.calls
