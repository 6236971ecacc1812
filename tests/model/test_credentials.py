import pytest

from policy_gate.model.credentials import mask_credentials, without_credentials


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("git::https://t@a.example/b.git//c?ref=v1", "git::https://a.example/b.git//c?ref=v1"),
        ("https://u:p@s/s?x@a.example:8443/b.zip", "https://a.example:8443/b.zip"),
        ("git::ssh://u@host/b?sshkey=k==&depth=1&ref=v1", "git::ssh://host/b?depth=1&ref=v1"),
        ("u:p@a.example:b/c.git", "a.example:b/c.git"),
        ("github.com/a/b&sshkey=k", "github.com/a/b"),
    ],
)
def test_credentials_are_left_out(address, shown):
    assert without_credentials(address) == shown


@pytest.mark.parametrize(
    "address",
    [
        "./a@b.example/c",
        "a/b/huaweicloud//modules/c",
        "git@github.com:a/b.git?ref=c@v1.2.3",
        "git::ssh://git@a.example:22/b.git",
        "git::file:///a@b.example/c",
        "https://a.example/b@1.2.3/c.zip",
        "rf://rfs.cn-north-4.myhuaweicloud.com/private/a?version=1.0.0",
        "rf://rfs.cn-north-4.myhuaweicloud.com/private/0a1b/a?version==1.0.0",
        "obs://bucket/a.zip?versionId=7",
    ],
)
def test_an_address_without_credentials_stays_whole(address):
    assert without_credentials(address) == address
    assert mask_credentials(f'Cannot read "{address}". Why?') == f'Cannot read "{address}". Why?'
