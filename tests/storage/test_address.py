import random
from urllib.parse import urlsplit

import pytest

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.errors import UsageError
from policy_gate.storage.address import (
    endpoint_of_region,
    is_remote,
    parse_address,
    parse_endpoint,
    shown_address,
)
from policy_gate.storage.bucket import Bucket
from policy_gate.storage.credentials import Credentials, credentials_in
from policy_gate.storage.transport import Transport
from policy_gate.storage.visit import Visit

HOST = "obs.cn-north-4.myhuaweicloud.com"


@pytest.mark.parametrize(
    ("text", "bucket", "key", "region"),
    [
        ("obs://pol/a b/100%.rego", "pol", "a b/100%.rego", None),
        ("S3://pol", "pol", "", None),
        (f"obs://pol.{HOST}/k", "pol", "k", "cn-north-4"),
        (f"obs://{HOST}/pol/k", "pol", "k", "cn-north-4"),
        (f"https://pol.{HOST}:443/a%2Fb%2520+c", "pol", "a/b%20+c", "cn-north-4"),
        (f"https://POL.{HOST.upper()}./k", "pol", "k", "cn-north-4"),
        (f"https://{HOST}/pol/a/", "pol", "a/", "cn-north-4"),
        (f"https://my.obs.eu-de.pol.{HOST}/k", "my.obs.eu-de.pol", "k", "cn-north-4"),
        ("https://pol.obs.eu-west-101.myhuaweicloud.eu/k", "pol", "k", "eu-west-101"),
        ("https://pol.obs.cn-east-3.myhuaweicloud.cn/k", "pol", "k", "cn-east-3"),
        ("http://pol.obs.cn-north-1.myhwclouds.com/k", "pol", "k", "cn-north-1"),
        ("https://pol.obs.myhuaweicloud.com/k", "pol", "k", None),
        ("https://obs.myhwclouds.com/pol/k", "pol", "k", None),
        ("https://pol.obs-website.my-kualalumpur-1.myhuaweicloud.com/k", "pol", "k", "my-kualalumpur-1"),
        ("https://pol.obs.eu-de.otc.t-systems.com/k", "pol", "k", "eu-de"),
        ("https://pol.oss.eu-west-0.prod-cloud-ocb.orange-business.com/k", "pol", "k", "eu-west-0"),
        ("https://pol.obs.ru-moscow-1.hc.sbercloud.ru/k", "pol", "k", "ru-moscow-1"),
        ("http://127.0.0.1:9000/pol/k", "pol", "k", None),
        ("http://127.0.0.1:9001/pol/k", None, "pol/k", None),
        ("https://policies.example.org/k", None, "k", None),
        (f"https://pol.{HOST}.example.org/k", None, "k", None),
        ("https://pol.obs.cn-north-4.notmyhuaweicloud.com/k", None, "k", None),
        ("https://pol.apig.cn-north-4.myhuaweicloud.com/k", None, "k", None),
    ],
)
def test_forms(text, bucket, key, region):
    address = parse_address(text, "http://127.0.0.1:9000")
    assert (address.bucket, address.key, address.region) == (bucket, key, region)
    assert (address.url is None) == (bucket is not None)


@pytest.mark.parametrize(
    "query",
    [
        "AccessKeyId=HUSH&Expires=1&Signature=HUSH&x-obs-security-token=HUSH",
        "AWSAccessKeyId=HUSH&Expires=1&Signature=HUSH%2B",
        "X-Amz-Credential=HUSH%2F20260101%2Feu-de%2Fs3&X-Amz-Signature=HUSH",
    ],
)
def test_a_signature_is_kept_for_the_request_alone(query):
    address = parse_address(f"http://pol.{HOST}/k?versionId=7&{query}")
    assert address.url == f"https://pol.{HOST}/k?versionId=7&{query}"
    assert (address.shown, address.region) == (f"http://pol.{HOST}/k?versionId=7", "cn-north-4")
    assert "HUSH" not in repr(address)


@pytest.mark.parametrize(
    "text",
    [
        "obs://AK:HUSH@pol/k",
        f"obs://AK:SEC/HUSH@pol.{HOST}/k",
        f"https://AK:HUSH@pol.{HOST}/k",
        f"https://AK:HUSH/x@pol.{HOST}/k",
        "obs://pol/k?Signature=HUSH",
        "ftp://host/k?Signature=HUSH",
        f"pol.{HOST}/k?Expires=1&Signature=HUSH",
        f"https:/pol.{HOST}/k?X-Amz-Signature=HUSH",
        "https://[::1/k?Signature=HUSH",
        f"https://{HOST}/pol/%2E%2E/other/k?Signature=HUSH",
        f"https://pol.{HOST}/main.tf#sha256=00",
        f"https://{HOST}/",
        "obs://Upper/k",
        "obs://10.0.0.1/k",
        "obs://a..b/k",
        "obs:///k",
    ],
)
def test_bad_addresses_are_refused_without_being_quoted(text):
    assert is_remote(text)
    with pytest.raises(UsageError) as caught:
        parse_address(text)
    assert "HUSH" not in repr(caught.value) + shown_address(text)


def test_paths_are_not_addresses():
    assert not any(map(is_remote, [".", "obs/a.tf", "C://work/a.tf", "a/http://b"]))


def test_any_text_is_refused_or_leads_only_to_a_host_of_obs():
    pieces = [
        *("pol", "pol.", "obs.", HOST, f"pol.{HOST}", "cn-north-4.", "myhuaweicloud.com", ".example.org"),
        *"./\\@:#%[] \n\0。é\udc80",
        *("..", ":443", ":99999", "%2F", "/k"),
    ]
    generator, on_obs = random.Random(3), 0
    for _ in range(10_000):
        text = generator.choice(["obs://", "s3://", "https://", "http://"])
        text += "".join(generator.choices(pieces, k=generator.randint(1, 5)))
        text += generator.choice(["", "", "?Signature=HUSH", "%3FSignature=HUSH", "/k&Signature=HUSH"])
        try:
            address = parse_address(text)
        except UsageError as error:
            assert "HUSH" not in repr(error)
            continue
        assert "HUSH" not in address.shown, text
        if address.endpoint:
            on_obs += 1
            assert address.endpoint in (f"https://{HOST}", "https://obs.myhuaweicloud.com"), text
            assert address.url is None or urlsplit(address.url).hostname.endswith(".myhuaweicloud.com")
    assert on_obs > 100


def test_endpoints():
    assert endpoint_of_region("cn-north-4") == f"https://{HOST}"
    assert endpoint_of_region("eu-west-101") == "https://obs.eu-west-101.myhuaweicloud.eu"
    assert parse_endpoint(f"{HOST}:443/") == f"https://{HOST}"
    assert parse_endpoint("http://[::1]:9000") == "http://[::1]:9000"
    with pytest.raises(UsageError, match="not a region"):
        endpoint_of_region("example.org/cn-north-4")
    for bad in ("http://a:b@host", "http://host/path", "ftp://host", "http://"):
        with pytest.raises(UsageError):
            parse_endpoint(bad)


@pytest.mark.parametrize(
    ("endpoint", "start"),
    [(f"https://{HOST}", f"https://pol.{HOST}/k?"), ("http://minio:9000", "http://minio:9000/pol/k?")],
)
def test_only_obs_is_addressed_by_virtual_host(endpoint, start):
    bucket = Bucket("pol", endpoint, "cn-north-4", Credentials("test", "dummy", "dummy"), Transport())
    assert bucket.presign("k", None, 60).startswith(start)  # signing sends nothing


@pytest.mark.parametrize(
    ("text", "stack_region", "endpoint"),
    [
        ("obs://pol/k", "cn-north-4", f"https://{HOST}"),
        ("obs://pol/k", None, "https://obs.myhuaweicloud.com"),
        ("https://pol.obs.myhuaweicloud.com/k", "cn-north-4", f"https://{HOST}"),
        (f"http://pol.{HOST}/k", None, f"https://{HOST}"),
        (
            "https://pol.obs.cn-east-3.myhuaweicloud.cn/k",
            "cn-east-3",
            "https://obs.cn-east-3.myhuaweicloud.cn",
        ),
    ],
)
def test_the_endpoint_when_none_is_configured(text, stack_region, endpoint):
    visit = Visit(parse_address(text), stack_region, Settings(), None, lambda: None, Transport())
    assert visit.bucket.endpoint == endpoint  # choosing it sends nothing


@pytest.mark.parametrize(
    "names",
    [
        ("HW_ACCESS_KEY", "HW_SECRET_KEY", "HW_SECURITY_TOKEN"),
        ("OS_ACCESS_KEY", "OS_SECRET_KEY", "HW_SECURITY_TOKEN"),
        ("HUAWEICLOUD_SDK_AK", "HUAWEICLOUD_SDK_SK", "HUAWEICLOUD_SDK_SECURITY_TOKEN"),
        ("OBS_ACCESS_KEY_ID", "OBS_SECRET_ACCESS_KEY", "OBS_SECURITY_TOKEN"),
        ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"),
    ],
)
def test_each_family_of_keys(names):
    found = credentials_in(Environment(dict(zip(names, ["ak-1", "sk-1\n", "token-1"], strict=True))))
    assert found == Credentials(names[0], "ak-1", "sk-1", "token-1")
    assert "-1" not in repr(found)


def test_families_of_keys_are_never_mixed():
    aws = {"AWS_ACCESS_KEY_ID": "aws", "AWS_SECRET_ACCESS_KEY": "aws", "AWS_SESSION_TOKEN": "aws"}
    both = credentials_in(Environment({**aws, "HW_ACCESS_KEY": "ak", "HW_SECRET_KEY": "sk"}))
    assert (both.access_key, both.secret_key, both.token) == ("ak", "sk", None)
    with pytest.raises(UsageError, match="HW_ACCESS_KEY is set, but HW_SECRET_KEY is not"):
        credentials_in(Environment({"HW_ACCESS_KEY": "ak", "AWS_SECRET_ACCESS_KEY": "sk"}))
    assert credentials_in(Environment({"HW_ACCESS_KEY": ""})) is None
