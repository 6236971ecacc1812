"""Write the JSON report's schema, from the model that makes the report.

python -m tools.report_schema
"""

import json
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from policy_gate.model.result import Result

PUBLISHED = Path(__file__).resolve().parent.parent / "docs" / "report.schema.json"


class _ReportSchema(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def field_is_required(self, field: Any, total: bool) -> bool:
        return "serialization_exclude_if" not in field  # a report leaves no other key out


def schema_text() -> str:
    schema = Result.model_json_schema(mode="serialization", schema_generator=_ReportSchema)
    heading = {"title": "policy-gate report", "description": "The output of `policy-gate check -f json`."}
    return json.dumps({"$schema": _ReportSchema.schema_dialect, **schema, **heading}, indent=2) + "\n"


if __name__ == "__main__":
    PUBLISHED.write_text(schema_text(), encoding="utf-8")
