"""Install programs from conda-forge by name and version, with nothing but py-rattler.

python -m tools.conda GROUP...    install each group's programs under .tools/GROUP
"""

import asyncio
import sys
from pathlib import Path

OPA = "opa==1.17.0"
GROUPS = {
    "test": [
        OPA,
        "actionlint==1.7.12",
        "fish==4.6.0",
        "gitea==1.25.5",
        "minio-server==2025.01.20.14.49.07",
        "openssl>=3",
        "opentofu==1.11.5",
        "regal==0.39.0",
        "shellcheck==0.11.0",
        "terragrunt==1.0.6",
        "zsh==5.9",
    ],
    "peers": ["conftest==0.68.0", "trivy==0.70.0"],
}
UNWANTED = {"terraform"}  # Terragrunt's package asks for it, but runs OpenTofu
TOOLS = Path(__file__).resolve().parent.parent / ".tools"


def install(specs: list[str], prefix: Path) -> list:
    """Install the packages into a prefix, and return their records."""
    import rattler

    async def solve_and_install() -> list:
        records = await rattler.solve(
            ["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect()
        )
        records = [record for record in records if record.name.normalized not in UNWANTED]
        await rattler.install(records, prefix, show_progress=False)
        return records

    return asyncio.run(solve_and_install())


def install_group(group: str) -> None:
    stamp, wanted = TOOLS / f"{group}.txt", "\n".join(GROUPS[group])
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing {', '.join(GROUPS[group])}", flush=True)
        install(GROUPS[group], TOOLS / group)
        stamp.write_text(wanted)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        install_group(name)
