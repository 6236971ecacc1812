import gzip
import hashlib
import random
import stat
import struct
import tarfile
import tracemalloc
import zipfile

import pytest

from policy_gate.archives.tars import read_tar, write_tar
from policy_gate.archives.zips import read_zip, write_zip
from policy_gate.errors import GateError, InputError, LimitError
from policy_gate.limits import MIB, Limits
from tests.support.archives import tar_of, zip_of, zip_with_raw_name

FILES = {"main.tf": b"locals {}\n" * 20, "模块/a b.tf": b"", "m/x.tf": b"# x"}
FORMATS = pytest.mark.parametrize(("make", "read"), [(zip_of, read_zip), (tar_of, read_tar)])


def unzip(data, **limits):
    return read_zip(data, "a.zip", Limits(**limits))


def with_directory_field(data, offset, layout, value):
    changed = bytearray(data)
    struct.pack_into(layout, changed, data.index(b"PK\x01\x02") + offset, value)
    return bytes(changed)


def test_names_are_tidied_and_members_keep_them_as_stored():
    contents = unzip(zip_of({"./main.tf": "a", "m\\": "", "m\\x.tf": "b", "__MACOSX/._main.tf": "c"}))
    assert contents.files == {"main.tf": b"a", "m/x.tf": b"b"}
    assert contents.members == [
        ("./main.tf", 1, False),
        ("m\\", 0, True),
        ("m\\x.tf", 1, False),
        ("__MACOSX/._main.tf", 1, False),
    ]


@pytest.mark.parametrize(
    ("name", "encoding", "system"),
    [
        ("模块\\网络.tf", "gbk", 0),
        ("模块/网络.tf", "gbk", 3),
        ("目录/a.tf", "gbk", 0),  # also valid UTF-8
        ("乗/a.tf", "gbk", 0),  # its second byte is a backslash
        ("模块/网络.tf", "utf-8", 3),
        ("模块/网络.tf", "utf-8", 0),
        ("café.tf", "utf-8", 3),
        ("café.tf", "cp437", 0),
    ],
)
def test_names_without_a_stated_encoding(name, encoding, system):
    data = zip_with_raw_name(name.encode(encoding), "x", system)
    assert list(unzip(data).files) == [name.replace("\\", "/")]


@FORMATS
@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["../a.tf"], '".."'),
        (["m\\..\\a.tf"], '".."'),
        (["__MACOSX/../a.tf"], '".."'),
        (["\\a.tf"], "absolute"),
        (["C:\\a.tf"], "absolute"),
        (["a.tf", "a.tf"], "duplicate"),
        (["m/a.tf", "./m\\a.tf"], "duplicate"),
        (["m", "m/n/a.tf"], "both a file and a folder"),
        (["m/n/a.tf", "m"], "both a file and a folder"),
        (["."], "no name"),
    ],
)
def test_dangerous_names_are_refused(make, read, names, cause):
    with pytest.raises(InputError, match=cause):
        read(make([(name, b"x") for name in names]), "a", Limits())


def test_a_leading_slash_is_refused_in_a_zip_but_is_how_opa_writes_bundles():
    with pytest.raises(InputError, match="absolute"):
        unzip(zip_of({"/a.rego": b"x"}))
    assert read_tar(tar_of({"/a.rego": b"x"}), "a", Limits()).files == {"a.rego": b"x"}


def test_members_that_cannot_be_read_safely_are_refused():
    link = zipfile.ZipInfo("a.tf")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    cases = {
        "symbolic link": zip_of([(link, "b.tf")]),
        "encrypted": with_directory_field(zip_of(FILES), 8, "<H", 1),
        "compression method": zip_of(FILES, zipfile.ZIP_BZIP2),
        "no file can have": zip_with_raw_name(b"a.tf\0.txt", "x", 3),
        "folder but has content": zip_of({"a.tf\\": "x"}),
    }
    for cause, data in cases.items():
        with pytest.raises(InputError, match=cause):
            unzip(data)


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE, tarfile.CHRTYPE])
def test_special_members_of_a_bundle_are_refused(kind):
    entry = tarfile.TarInfo("a.rego")
    entry.type = kind
    with pytest.raises(InputError, match="link or a special file"):
        read_tar(tar_of([(entry, b"")]), "a", Limits())


@FORMATS
@pytest.mark.parametrize(
    "limit", [{"files": 2}, {"file_bytes": 100}, {"unpacked_bytes": 201}, {"nesting": 1}]
)
def test_limits(make, read, limit):
    with pytest.raises(LimitError, match=f"{next(iter(limit))} ="):
        read(make(FILES), "a", Limits(**limit))


def test_bombs_are_refused_without_being_unpacked():
    zeros = {"a.tf": bytes(32 * MIB)}
    lying, bundle = with_directory_field(zip_of(zeros), 24, "<I", 10), tar_of(zeros)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="corrupt"):
            unzip(lying)
        with pytest.raises(LimitError):
            read_tar(bundle, "a", Limits(unpacked_bytes=MIB))
        assert tracemalloc.get_traced_memory()[1] < 8 * MIB
    finally:
        tracemalloc.stop()


def test_a_header_cannot_hide_the_end_of_a_file_even_with_a_matching_checksum():
    data = with_directory_field(zip_of({"a.tf": "seen hidden"}), 24, "<I", 4)
    with pytest.raises(InputError, match="corrupt"):
        unzip(with_directory_field(data, 16, "<I", zipfile.crc32(b"seen")))


def test_damage_cannot_hide_later_members():
    with pytest.raises(InputError, match="1 of 3 members"):
        unzip(with_directory_field(zip_of(FILES), 32, "<H", 500))  # the first member's comment length
    plain = bytearray(gzip.decompress(tar_of({"a.rego": b"a", "b.rego": b"b"})))
    plain[plain.index(b"b.rego")] ^= 1
    with pytest.raises(InputError, match="header is damaged"):
        read_tar(gzip.compress(plain), "a", Limits())


@pytest.mark.parametrize("form", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT, tarfile.USTAR_FORMAT])
def test_long_names_in_a_bundle(form):
    names = [f"{'规则' * 20}/{'a' * 60}.rego", "b.rego"]
    plain = b"".join(tarfile.TarInfo(name).tobuf(form, "utf-8") for name in names) + bytes(1024)
    assert list(read_tar(gzip.compress(plain), "a", Limits()).files) == names


def test_an_extended_header_cannot_be_huge():
    entry = tarfile.TarInfo("a.rego")
    entry.pax_headers = {"comment": "1" * MIB}
    with pytest.raises(InputError, match="header is too long"):
        read_tar(tar_of([(entry, b"")]), "a", Limits())


def mutations(data, count):
    generator = random.Random(7)
    for _ in range(count):
        changed = bytearray(data)
        for _ in range(generator.randint(1, 3)):
            start = generator.randrange(len(changed))
            noise = generator.choice([generator.randbytes(1), b"\xff\xff\xff\xff", b"\0"])
            changed[start : start + generator.choice([len(noise)] * 8 + [0, 50])] = noise
        yield bytes(changed)


def test_a_damaged_zip_is_refused_or_gives_all_its_files():
    refused = 0
    for data in mutations(zip_of(FILES), 4000):
        try:
            assert unzip(data).files == FILES
        except GateError:
            refused += 1
    assert 1000 < refused < 4000


def test_a_damaged_bundle_is_refused_or_gives_as_many_files():
    refused = 0
    for plain in mutations(gzip.decompress(tar_of(FILES))[:4096], 1000):
        try:
            assert len(read_tar(gzip.compress(plain, 1), "a", Limits()).files) == len(FILES)
        except GateError:
            refused += 1
    assert 100 < refused < 1000


@pytest.mark.parametrize(
    ("write", "read", "digest"),
    [(write_zip, read_zip, "0d2fc17bd7ab3a62"), (write_tar, read_tar, "3edd6c76cc5ba29b")],
)
def test_writing_gives_the_same_bytes_everywhere(write, read, digest):
    files = {**FILES, "big.json": b"1" * 200_000}
    data = write(dict(reversed(files.items())))
    assert read(data, "a", Limits()).files == files
    assert data == write(files)
    assert hashlib.sha256(data).hexdigest()[:16] == digest
