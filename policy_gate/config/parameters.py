"""The built-in rules' parameters. They are typed here because Rego passes over a wrong type in silence."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

Port = Annotated[int, Field(ge=1, le=65535)]


class Parameters(BaseModel):
    """Other keys are for users' own rules."""

    model_config = ConfigDict(frozen=True, extra="allow", strict=True, defer_build=True)

    required_tags: list[str] | None = Field(None, description="Tag keys that every taggable resource has.")
    allowed_regions: list[str] | None = Field(None, description="Regions that may be deployed to.")
    allowed_flavors: list[str] | None = Field(None, description="ECS flavors that may be used.")
    allowed_projects: list[str] | None = Field(
        None, description="Projects that a VPC may peer with, or an image be shared with."
    )
    max_eip_bandwidth: int | None = Field(None, description="The most bandwidth of an EIP, in Mbit/s.")
    min_rds_versions: dict[str, str] | None = Field(
        None, description='The oldest version of each engine, such as `{ MySQL = "8.0" }`.'
    )
    min_cce_version: str | None = Field(
        None, pattern=r"^v?\d+\.\d+$", description='The oldest cluster version, such as `"v1.28"`.'
    )
    retired_runtimes: list[str] = Field(
        ["Python2.7", "Python3.6", "Node.js6.10"], description="FunctionGraph runtimes that may not be used."
    )
    database_ports: list[Port] = Field(
        [1433, 1434, 1521, 3306, 5432, 5984, 6379, 8123, 8635, 9042, 9200, 9300, 11211, 26379, 27017],
        description="Database ports that may not be open to the internet.",
    )
    risky_ports: list[Port] = Field(
        [
            *(20, 21, 23, 69, 111, 135, 137, 138, 139, 161, 389, 445, 873, 1900, 2049, 2181, 2375, 2376),
            *(2379, 2380, 5601, 5672, 5900, 5985, 5986, 6443, 9092, 9870, 10250, 10255, 15672, 50070),
        ],
        description="Other ports that may not be open to the internet.",
    )
    min_backup_days: int = Field(7, description="How long backups are kept, at least.")
    min_log_days: int = Field(180, description="How long logs are kept, at least.")
    min_password_length: int = Field(14, description="The least minimum length in an IAM password policy.")
    max_idle_minutes: int = Field(60, description="How long an idle console session lasts, at most.")
    min_lockout_minutes: int = Field(15, description="How long failed logins lock a user out, at least.")

    def as_input(self) -> dict[str, Any]:
        """`input.context.parameters`"""
        return self.model_dump(mode="json", exclude_none=True)
