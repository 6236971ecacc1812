import tarfile
import zipfile

from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

from tests.support.programs import REPOSITORY
from tools import conda


def test_without_opa_the_build_says_so_and_makes_a_pure_wheel(tmp_path, monkeypatch, capsys):
    def unreachable(*_):
        raise OSError("no route")

    monkeypatch.setattr(conda, "install", unreachable)
    (wheel,) = WheelBuilder(str(REPOSITORY)).build(directory=str(tmp_path), versions=["standard"])

    assert wheel.endswith("-py3-none-any.whl")
    assert "without opa, which conda-forge did not supply: no route" in capsys.readouterr().err
    with zipfile.ZipFile(wheel) as archive:
        generated = {name.split("/")[2] for name in archive.namelist() if "/_generated/" in name}
    assert {name.split("-")[0] for name in generated} == {"parser", "policies"}


def test_the_source_archive_has_what_a_wheel_is_built_from_and_nothing_generated(tmp_path):
    (source,) = SdistBuilder(str(REPOSITORY)).build(directory=str(tmp_path))
    with tarfile.open(source) as archive:
        names = {name.split("/", 1)[1] for name in archive.getnames()}

    needed = {
        "tools/build_hook.py",
        "tools/conda.py",
        "tools/precompile.py",
        "policies/lib/tf.rego",
        "policy_gate/hcl/amendments.lark",
    }
    assert needed <= names
    assert [name for name in names if name.startswith((".venv", ".tools", "policy_gate/_generated"))] == []
