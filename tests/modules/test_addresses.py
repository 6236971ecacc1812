import pytest

from policy_gate.errors import InputError
from policy_gate.modules.addresses import parse_source


@pytest.mark.parametrize(
    ("source", "name", "folder"),
    [
        ("acme/vpc/huaweicloud", "registry.test/acme/vpc/huaweicloud", "."),
        ("Reg.Test:8443/acme/vpc/huaweicloud//a/b", "reg.test:8443/acme/vpc/huaweicloud", "a/b"),
        ("github.com/acme/vpc", "git::https://github.com/acme/vpc.git", "."),
        ("github.com/acme/all/vpc/v2?ref=v1", "git::https://github.com/acme/all.git?ref=v1", "vpc/v2"),
        ("bitbucket.org/acme/all.git//vpc", "git::https://bitbucket.org/acme/all.git", "vpc"),
        ("git@a.test:acme/all.git//vpc?depth=1&ref=a%2Fb", "git::git@a.test:acme/all.git?ref=a/b", "vpc"),
        ("git::https://a.test/all.git?ref=v2&ref=v1", "git::https://a.test/all.git?ref=v2", "."),
        ("git::ssh://deploy@a.test:22/all.git", "git::ssh://deploy@a.test/all.git", "."),
        ("git::https://me:hunter2@a.test:443/all.git/", "git::https://a.test/all.git", "."),
        ("git::https://b.test#@a.test/all", "git::https://b.test/", "."),
        ("https://a.test/vpc.zip//*?checksum=md5:00", "https://a.test/vpc.zip", "*"),
        ("http://[::1]:81/vpc?archive=tgz", "http://[::1]:81/vpc", "."),
    ],
)
def test_the_package_and_folder_of_a_source(source, name, folder):
    address, subfolder = parse_source(source, None, "registry.test")
    assert (address.name, subfolder) == (name, folder)


def test_a_query_tells_archives_apart_without_being_shown():
    first, second = (
        parse_source(f"https://a.test/m.zip?key={key}", None, "")[0] for key in ("hunter2", "hunter3")
    )
    assert first.name != second.name
    assert "hunter2" not in first.name + repr(first)


@pytest.mark.parametrize(
    "source",
    [
        *("git::ext::helper", "git::file:///srv/all.git", "git::/srv/all.git", "git::../all", "/srv/all"),
        *(
            "file:///srv/all",
            "git::git://a.test/all.git",
            "hg::https://a.test/all",
            "s3::https://a.test/m.zip",
        ),
        *("oci://a.test/all", "git::--option", "git::ssh://-option@a.test/all", "git@a.test:-option"),
        *("git::ssh://b.test%2f@a.test/all", "git@a.test:x@[b.test]:all", "git::https://b.test\\@a.test/all"),
        *("git::https://a.test/../all", "git::https://a.test/%2e%2e/all"),
        *(
            "git::https://a.test/all?ref=--option",
            "git::https://a.test/all?ref=a:b",
            "git::https://a.test/all\n",
        ),
        *(
            "git::ssh://git@a.test/all?sshkey=hunter2",
            "https://a.test/m?archive=rar",
            "https://a.test:99999/m",
        ),
    ],
)
def test_what_could_be_read_in_two_ways_or_names_no_host_is_refused(source):
    with pytest.raises(InputError) as refusal:
        parse_source(source, None, "registry.test")
    assert "hunter2" not in str(refusal.value)


def test_only_a_registrys_module_has_a_version():
    with pytest.raises(InputError, match="Only a registry"):
        parse_source("github.com/acme/vpc", "1.0.0", "registry.test")
