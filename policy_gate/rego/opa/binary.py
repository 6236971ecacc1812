"""Finding the `opa` program, and running its one-shot commands."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from policy_gate.config.environment import Environment
from policy_gate.errors import OpaError
from policy_gate.limits import active_limits

if TYPE_CHECKING:  # the wheel's build uses this module, and has no pydantic
    from policy_gate.config.settings import Settings

GENERATED = Path(__file__).resolve().parents[2] / "_generated"

INSTALL_HINT = (
    "Install OPA 1.x (https://www.openpolicyagent.org/docs#running-opa), "
    "then put it on PATH or name it in POLICY_GATE_OPA."
)


def find_opa(settings: "Settings", environment: Environment) -> Path:
    """The program that the settings name, else the one in the wheel, else the one on PATH."""
    search_path = environment.get("PATH") or os.defpath
    if chosen := settings.opa or environment.get("POLICY_GATE_OPA"):
        if found := shutil.which(chosen, path=search_path) or shutil.which(Path(chosen).absolute()):
            return Path(found).absolute()
        raise OpaError(f"The OPA program {chosen} does not exist or cannot be run", INSTALL_HINT)
    if found := shutil.which("opa", path=GENERATED) or shutil.which("opa", path=search_path):
        return Path(found).absolute()
    raise OpaError("The opa program was not found", INSTALL_HINT)


def run_opa(opa: Path, *arguments: str, folder: Path | None = None) -> subprocess.CompletedProcess[bytes]:
    limits = active_limits()
    try:
        return subprocess.run(
            [opa, *arguments],
            cwd=folder,
            env={"GOGC": "400"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=limits.evaluation_seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise limits.exceeded("evaluation_seconds", "The time spent compiling the policies") from None
    except OSError as error:
        raise OpaError(f"{opa} cannot be run: {error.strerror}", INSTALL_HINT) from None


@contextmanager
def scratch_folder(files: Mapping[str, str]) -> Iterator[Path]:
    """A temporary folder that holds these files, since OPA's commands read no others."""
    try:
        with tempfile.TemporaryDirectory(prefix="policy-gate-") as name:
            for file, text in files.items():
                Path(name, file).write_bytes(text.encode())
            yield Path(name)
    except OSError as error:
        raise OpaError(
            f"The policies cannot be compiled without a temporary folder: {error.strerror}",
            "Point TMPDIR at a folder that can be written.",
        ) from None


def reported_errors(outcome: subprocess.CompletedProcess[bytes]) -> list[dict[str, Any]]:
    """The errors of a command that was run with `--format json`."""
    if outcome.returncode == 0:
        return []
    output = outcome.stderr or outcome.stdout
    try:
        errors: list[dict[str, Any]] = json.loads(output)["errors"]
    except (ValueError, KeyError, TypeError):
        raise unexpected_failure(outcome) from None
    return errors


def unexpected_failure(outcome: subprocess.CompletedProcess[bytes]) -> OpaError:
    said = (outcome.stderr or outcome.stdout).decode(errors="replace").strip().partition("\n")[0]
    return OpaError(
        f"`opa {outcome.args[1]}` ended with status {outcome.returncode} and no usable answer: {said[:200]}",
        INSTALL_HINT,
    )


def identity_of(opa: Path) -> str:
    """What tells one build of OPA from another without running it."""
    status = opa.stat()
    return f"{opa.resolve()}:{status.st_size}:{status.st_mtime_ns}"
