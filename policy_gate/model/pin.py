"""Exactly which code a remote module's address stood for."""

from typing import Literal, Protocol, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, model_validator

PinKey: TypeAlias = tuple[str, str | None]  # a source and a constraint

# past:     it says what an earlier commit had, whatever the source holds today
# accepted: the source must still hold it, as far as the source can be asked
# proposed: a pull request brings it, so it must be just what `init` would take now
# stale:    it gives way to what the source holds now
Standing: TypeAlias = Literal["past", "accepted", "proposed", "stale"]


class Pin(BaseModel):
    """A fetched repository or archive, as the lock file has it."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, hide_input_in_errors=True)

    source: str = Field(description="Without its subfolder or credentials.")
    constraint: str | None = Field(None, description="The call's `version`.")
    version: str | None = Field(None, pattern=r"^[0-9A-Za-z][0-9A-Za-z.+-]*$")
    commit: str | None = Field(None, pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})$")
    sha256: str | None = Field(None, pattern=r"^[0-9a-f]{64}$", description="Of an archive.")
    folder: str = Field(".", description="Where the registry says that the module lies in the package.")

    @model_validator(mode="after")
    def _names_its_code(self) -> Self:
        if (self.commit is None) == (self.sha256 is None):
            raise ValueError("it needs either a commit or a sha256")
        return self

    @property
    def key(self) -> PinKey:
        return self.source, self.constraint

    @property
    def revision(self) -> str:
        """For people."""
        code = f"commit {self.commit[:12]}" if self.commit else f"sha256 {str(self.sha256)[:12]}"
        code += "" if self.folder == "." else f", folder {self.folder}"
        return f"version {self.version} ({code})" if self.version else code


class FetchedModule(Pin):
    """A repository or archive that a stack's modules were fetched from."""

    model_config = ConfigDict(extra="ignore")

    path: str = Field(description="What the paths of its files start with.")

    def holds(self, file: str | None) -> bool:
        return file is not None and f"{file}/".startswith(f"{self.path}/")


class Lock(Protocol):
    """The pins that a stack is held to."""

    def find(self, key: PinKey) -> tuple[Pin | None, Standing]: ...

    def record(self, pin: Pin) -> Pin | None:
        """Returns the pin now in force, or None if this lock takes no new ones. Raises `OSError`."""
