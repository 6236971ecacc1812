"""Fills policy_gate/_generated/ when a wheel is built or the checkout is installed for editing."""

import json
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # the project is not installed yet

from policy_gate.disk import write_atomically
from policy_gate.hcl.grammar import write_table
from policy_gate.policysets.builtin import builtin_set, library_set
from policy_gate.rego.compile.for_wheel import ship_sets
from tools import conda
from tools.precompile import precompile_checkout

GENERATED = "policy_gate/_generated"

# This platform's opa is linked statically, so it runs with any C library.
STATIC_TAGS = {"linux-x86_64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64"}


class GenerateHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        self.scratch = tempfile.TemporaryDirectory(prefix="policy-gate-build-")
        editable = version == "editable"
        folder = Path(self.root, GENERATED) if editable else Path(self.scratch.name, "generated")
        folder.mkdir(exist_ok=True)
        opa = self.add_opa(folder)
        if editable:
            precompile_checkout()
            return
        write_table(folder)
        add_policies(opa, folder)
        build_data["force_include"][str(folder)] = GENERATED
        if opa:
            build_data["pure_python"] = False
            build_data["tag"] = f"py3-none-{platform_tag()}"

    def finalize(self, version: str, build_data: dict, artifact_path: str) -> None:
        self.scratch.cleanup()

    def add_opa(self, folder: Path) -> Path | None:
        try:
            return fetch_opa(Path(self.scratch.name, "conda"), folder)
        except Exception as error:  # rattler's errors have no common base
            self.app.display_warning(
                f"policy-gate is being built without opa, which conda-forge did not supply: {error}\n"
                "It will use the program that POLICY_GATE_OPA names, or the opa on PATH."
            )
            return None


def add_policies(opa: Path | None, folder: Path) -> None:
    rules, library = builtin_set(), library_set()
    for policy_set in (rules, library):
        for name, content in policy_set.files.items():
            write_atomically(folder / policy_set.shown_under / name, content)
    if opa:
        ship_sets([rules], library, opa, folder)


def fetch_opa(prefix: Path, folder: Path) -> Path:
    """Copy conda-forge's opa into the folder, with its licence and those of the Go modules in it."""
    conda.install([conda.OPA], prefix)
    record = json.loads(next(prefix.glob("conda-meta/opa-*.json")).read_bytes())
    program = next(prefix / name for name in record["files"] if Path(name).stem == "opa")
    licences = Path(record["extracted_package_dir"], "info", "licenses")
    shutil.copytree(licences, folder / "opa-licenses", dirs_exist_ok=True)
    draft = shutil.copy(program, folder / "opa.tmp")  # a running opa can be replaced, but not overwritten
    return Path(draft).replace(folder / program.name)


def platform_tag() -> str:
    return STATIC_TAGS.get(sysconfig.get_platform()) or next(iter(platform_tags()))
