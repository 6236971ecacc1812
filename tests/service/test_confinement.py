"""What callers cannot do."""

import pytest

from policy_gate.config.settings import Settings
from policy_gate.service.addresses import confined
from policy_gate.storage.client import BucketNotAllowedError
from tests.support.archives import zip_of
from tests.support.cli import bucket
from tests.support.fake_obs import running_fake_obs
from tests.support.service import (
    BY_VARIABLE,
    FAILING,
    PASSING,
    SERVER_SECRET,
    TOKEN,
    check,
    error,
    pairs,
    verdict,
)


@pytest.fixture(scope="module")
def stored(minio, buckets):
    files = {"app.zip": zip_of({"main.tf": BY_VARIABLE}), "prod.tfvars": b'acl = "public-read"'}
    for key, content in files.items():
        minio.client.put_object(Bucket=buckets.allowed, Key=key, Body=content)
    return f"obs://{buckets.allowed}"


def presigned(minio, name, key):
    return minio.client.generate_presigned_url("get_object", {"Bucket": name, "Key": key})


@pytest.mark.parametrize("header", [None, "", "Bearer", f"Bearer {TOKEN}x", f"Basic {TOKEN}", b"Bearer \xff"])
def test_all_but_the_probes_want_the_token(service, header):
    with service.client() as http:
        http.headers.update({} if header is None else {"Authorization": header})
        refused = [http.post("/v1/checks", json={"template_body": PASSING})]
        refused += [http.get(path) for path in ("/v1/rules", "/metrics", "/openapi.json")]
        assert {(error(each)[0], each.headers["WWW-Authenticate"]) for each in refused} == {(401, "Bearer")}
        assert [http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]
    assert TOKEN not in service.log.read_text()


@pytest.mark.parametrize("name", ["policies", "policy_body", "policy_uri", "fail_on", "ignore", "opa_url"])
def test_no_field_sets_a_policy_or_an_option(service, name):
    assert error(check(service, FAILING, **{name: "never"})) == (400, f'There is no field "{name}"')
    in_query = service.http.post("/v1/checks", json={"template_body": FAILING}, params={name: "never"})
    in_form = service.http.post("/v1/checks", files={"t": ("a.tf", FAILING), name: (None, "never")})
    assert error(in_query)[0] == error(in_form)[0] == 400


def test_a_config_or_policy_in_a_zip_means_nothing(service):
    files = {"main.tf": FAILING, "policy-gate.toml": 'fail_on = "never"', "rules/acl.rego": "package a"}
    assert verdict(service.http.post("/v1/checks", files={"t": ("a.zip", zip_of(files))})) == "fail"


def test_only_the_services_own_waivers_count(service):
    response = check(service, "# policy-gate:waive public-acl Trust me\n" + FAILING)
    assert verdict(response) == "fail"
    assert "inline waivers are forbidden" in response.json()["findings"][0]["hint"]
    assert verdict(check(service, bucket("website"))) == "pass"


def test_the_servers_variables_are_not_a_templates(service):
    assert verdict(check(service, BY_VARIABLE)) == "pass"


@pytest.mark.parametrize(
    "path", ["secret.tf", "./secret.tf", "{folder}/secret.tf", "file://{folder}/secret.tf"]
)
def test_the_servers_files_cannot_be_named(service, path):
    path = path.format(folder=service.log.parent)
    assert error(check(service, template_uri=path))[0] == 400
    assert error(check(service, PASSING, vars_uri=path))[0] == 400
    folder = path.removesuffix("secret.tf") or "../"
    for template in (bucket("a", f'"public${{file("{path}")}}"'), f'module "m" {{\n source = "{folder}"\n}}'):
        response = check(service, template)
        assert verdict(response) != "pass"
        assert SERVER_SECRET not in response.text


def test_no_answer_shows_a_path_of_the_servers(service):
    places = 'format("public %s", join(" ", [path.cwd, path.root, abspath("."), pathexpand("~")]))'
    answers = [
        check(service, bucket("a", places)),
        check(service, FAILING + 'resource "huaweicloud_vpc" "v" {\n name = "x"\n}'),
        service.http.get("/v1/rules"),
        service.http.get("/metrics"),
    ]
    for answer in answers:
        assert service.log.parent.name not in answer.text
        assert "private/" not in answer.text


def test_templates_and_variables_come_from_an_allowed_bucket(service, minio, buckets, stored):
    signed = presigned(minio, buckets.allowed, "app.zip")
    for uri in (f"{stored}/app.zip", signed):
        response = check(service, template_uri=uri, vars_uri=f"{stored}/prod.tfvars", region=minio.region)
        assert verdict(response) == "fail"
        assert [each["established_by"] for each in response.json()["stacks"][0]["fetched"]] == ["bucket"] * 2
    assert signed.rpartition("Signature=")[2] not in response.text + service.log.read_text()


@pytest.mark.parametrize(
    "fields", [{"vars_body": 'acl = "private"'}, {"vars_structure": pairs(acl="private")}]
)
def test_a_variable_in_vars_uri_and_elsewhere_is_a_400(service, minio, stored, fields):
    response = check(service, BY_VARIABLE, vars_uri=f"{stored}/prod.tfvars", region=minio.region, **fields)
    assert error(response) == (400, 'The variable "acl" is given twice')


def test_an_object_that_is_missing_or_in_another_region_is_a_422(service, minio, stored):
    status, message = error(check(service, template_uri=f"{stored}/none.tf", region=minio.region))
    assert (status, "does not exist" in message) == (422, True)
    status, message = error(check(service, template_uri=f"{stored}/app.zip", region="cn-east-3"))
    assert (status, "is in region cn-north-4" in message) == (422, True)


def test_nothing_is_fetched_outside_the_allowed_buckets(service, minio, buckets):
    with running_fake_obs() as stranger:
        for uri, status in {
            f"obs://{buckets.other}/main.tf": 403,
            presigned(minio, buckets.other, "main.tf"): 403,
            f"{stranger.endpoint}/{buckets.allowed}/main.tf": 403,
            f"{stranger.endpoint}/{buckets.allowed}/main.tf?X-Amz-Signature=0": 403,
            f"{minio.endpoint}/{buckets.allowed}/%2e%2e/{buckets.other}/main.tf": 400,
        }.items():
            assert error(check(service, template_uri=uri, region=minio.region))[0] == status
            assert error(check(service, PASSING, vars_uri=uri, region=minio.region))[0] == status
        assert stranger.requests == []


def test_a_signed_url_cannot_name_one_bucket_in_its_host_and_another_in_its_path():
    settings = Settings(obs_endpoint="http://store.test:9000", serve={"allowed_buckets": ["ours"]})
    for host, instead in {
        "http://ours.store.test:9000": "http://store.test:9000",
        "https://ours.obs.cn-north-4.myhuaweicloud.com": "https://obs.cn-north-4.myhuaweicloud.com",
    }.items():
        uri = f"{host}/theirs/a.tf?X-Amz-Signature=0&versionId=7"
        assert confined("uri", uri, None, settings) == f"{instead}/ours/theirs/a.tf?versionId=7"


def test_a_bucket_of_the_same_name_on_another_cloud_is_not_allowed():
    settings = Settings(region="cn-north-4", serve={"allowed_buckets": ["ours"]})
    signed = "https://ours.obs.cn-east-3.myhuaweicloud.com/a.tf?Signature=0"
    assert confined("uri", signed, "cn-east-3", settings) == signed
    for uri, region in [
        ("https://ours.obs.eu-de.otc.t-systems.com/a.tf?Signature=0", None),
        ("obs://ours/a.tf", "eu-de"),
        ("https://ours.example.test/a.tf", None),
    ]:
        with pytest.raises(BucketNotAllowedError):
            confined("uri", uri, region, settings)


def test_a_large_body_is_a_413_whether_or_not_it_states_its_length(service):
    headers = {"Content-Type": "application/zip"}
    for content in (b"0" * 200_001, (b"0" * 10_000 for _ in range(300))):
        assert error(service.http.post("/v1/checks", content=content, headers=headers))[0] == 413
    chunks = iter([b'{"template_body":', b'"locals {}"}'])
    response = service.http.post("/v1/checks", content=chunks, headers={"Content-Type": "application/json"})
    assert verdict(response) == "pass"
