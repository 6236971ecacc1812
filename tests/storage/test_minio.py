"""Against a real S3 server."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from policy_gate.config.settings import Settings
from policy_gate.errors import RegionError, StorageError
from policy_gate.inputs.load import load_template, load_variable_file
from policy_gate.model.origin import RegionEvidence
from policy_gate.storage.client import AlreadyExistsError
from tests.support.archives import zip_of
from tests.support.programs import free_port

HERE, THERE = "cn-north-4", "ap-southeast-1"
KEY = "模块/a b+c.tf"


@pytest.fixture(scope="module")
def bucket(minio):
    return minio.bucket({KEY: b"# a", "app.zip": zip_of({"main.tf": "# b"}), "prod.tfvars.json": b"{}"})


@pytest.fixture(scope="module")
def addresses(minio, bucket):
    return [
        f"obs://{bucket}/{KEY}",
        f"s3://{bucket}/{KEY}",
        f"https://{bucket}.obs.{HERE}.myhuaweicloud.com/{KEY}",
        f"https://obs.{HERE}.myhuaweicloud.com/{bucket}/{KEY.replace('/', '%2F')}",
        f"https://{bucket}.obs.myhuaweicloud.com/{KEY}",
        f"https://{bucket}.obs.{HERE}.myhuaweicloud.com/{KEY}?AccessKeyId=a&Expires=1&Signature=b",
        f"{minio.endpoint}/{bucket}/{KEY}",
        minio.client.generate_presigned_url("get_object", {"Bucket": bucket, "Key": KEY}),
    ]


@pytest.mark.parametrize("stack_region", [HERE, None])
def test_every_form_of_address_is_read_and_confirmed(minio, storage_at, addresses, stack_region):
    for address in addresses:
        fetched = storage_at(minio).get(address, stack_region)
        assert (fetched.name, fetched.content) == (KEY, b"# a")
        assert fetched.evidence == RegionEvidence(address.partition("?")[0], HERE, "bucket")


def test_every_form_of_address_is_refused_in_another_region(minio, storage_at, addresses):
    for address in addresses:
        for written in (address, address.replace(f"obs.{HERE}", f"obs.{THERE}")):
            with pytest.raises(RegionError, match=f"is in region {HERE}, but the stack's region is {THERE}"):
                storage_at(minio).get(written, THERE)


def test_without_keys_public_and_pre_signed_objects_are_read(minio, storage_at, bucket):
    anonymous = storage_at(minio, {})
    public = f"obs://{minio.bucket({'a.tf': b'# a'}, public=True)}/a.tf"
    signed = storage_at(minio).presign(f"obs://{bucket}/{KEY}", HERE)
    for address in (public, signed):
        assert anonymous.get(address, HERE).content == b"# a"
        with pytest.raises(RegionError):
            anonymous.get(address, THERE)
    with pytest.raises(StorageError, match="signature is wrong"):
        storage_at(minio).get(signed[:-4] + "0000", HERE)


@pytest.mark.parametrize(
    ("address", "keys", "cause"),
    [
        ("obs://{}/none.tf", {}, "the object does not exist"),
        ("obs://no-{}/app.zip", {}, "the bucket does not exist"),
        ("obs://{}/app.zip", {"HW_ACCESS_KEY": "unknown"}, "access key is not known"),
        ("obs://{}/app.zip", {"HW_SECRET_KEY": "wrong"}, "signature is wrong"),
        ("obs://{}/app.zip", {"HW_ACCESS_KEY": "", "HW_SECRET_KEY": ""}, "access denied"),
    ],
)
def test_refusals_name_the_address_and_the_cause(minio, storage_at, bucket, address, keys, cause):
    with pytest.raises(StorageError, match=f"Cannot read {address.format(bucket)}: .*{cause}"):
        storage_at(minio, minio.variables | keys).get(address.format(bucket), HERE)


def test_an_endpoint_that_is_down(storage_at):
    closed = SimpleNamespace(endpoint=f"http://127.0.0.1:{free_port()}")
    with pytest.raises(StorageError, match="refuses the connection"):
        storage_at(closed).get("obs://pol/a.tf", HERE)


def test_templates_and_variable_files(minio, storage_at, bucket, addresses):
    storage = storage_at(minio)
    lone = load_template(addresses[-1], settings=Settings(), storage=storage, region=HERE)
    assert (lone.kind, lone.file, lone.region.region) == ("file", "a b+c.tf", HERE)
    assert "Signature" not in lone.name
    packed = load_template(f"obs://{bucket}/app.zip", settings=Settings(), storage=storage, region=None)
    assert (packed.read("main.tf"), packed.shown("main.tf")) == (b"# b", "app.zip/main.tf")
    variables, evidence = load_variable_file(f"obs://{bucket}/prod.tfvars.json", storage=storage, region=HERE)
    assert (variables.name, variables.content, evidence.region) == ("prod.tfvars.json", b"{}", HERE)


def test_a_version_of_an_object(minio, storage_at):
    bucket = minio.bucket()
    minio.client.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    first, _ = (minio.client.put_object(Bucket=bucket, Key="a", Body=body) for body in (b"1", b"2"))
    assert storage_at(minio).get(f"obs://{bucket}/a?versionId={first['VersionId']}", HERE).content == b"1"


def test_of_writers_that_race_exactly_one_wins(minio, storage_at):
    storage, address = storage_at(minio), f"obs://{minio.bucket()}/1.0.0.zip"

    def write(content):
        try:
            return storage.put(address, content, HERE).created and content
        except AlreadyExistsError:
            return None

    with ThreadPoolExecutor(6) as pool:
        (winner,) = filter(None, pool.map(write, [b"%d" % number for number in range(6)]))
    assert storage.get(address, HERE).content == winner
    assert not storage.put(address, winner, HERE).created


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forked_children_and_their_parent_read_at_once(minio, storage_at):
    files = {f"{number}.tf": b"%d" % number * 50_000 for number in range(3)}
    storage, bucket = storage_at(minio), minio.bucket(files)

    def read(name):
        for _ in range(8):
            assert storage.get(f"obs://{bucket}/{name}", HERE).content == files[name]

    read("0.tf")
    children = [multiprocessing.get_context("fork").Process(target=read, args=(name,)) for name in files]
    for child in children:
        child.start()
    read("0.tf")
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0, 0, 0]
