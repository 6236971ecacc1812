"""csvdecode(), as strict as Go's reader. Python's accepts stray quotes."""

import re
from collections.abc import Iterator

from policy_gate.diagnostics import TemplateError
from policy_gate.limits import check_deadline
from policy_gate.values.function import TEXT, check_size, function
from policy_gate.values.text import nfc
from policy_gate.values.types import STRING, ObjectType
from policy_gate.values.value import ListValue, Value

_FIELD = re.compile(r'(?:"((?:[^"]++|"")*+)"|([^",\n]*+))(,|\n|\Z)')
_BLANK_LINES = re.compile(r"\n*")


def _records(text: str) -> Iterator[list[str]]:
    text = text.removesuffix("\r").replace("\r\n", "\n")
    position = fields = 0
    record: list[str] = []
    while True:
        if not record and (blank := _BLANK_LINES.match(text, position)):
            position = blank.end()
            if position == len(text):
                return
        field = _FIELD.match(text, position)
        if field is None:
            line = text.count("\n", 0, position) + 1
            raise TemplateError(f"The field that starts on line {line} has a stray or missing quote")
        fields += 1
        check_size(fields)
        record.append(nfc(field[2] if field[1] is None else field[1].replace('""', '"')))
        position = field.end()
        if field[3] != ",":
            check_deadline()
            yield record
            record = []


@function(TEXT)
def csvdecode(text: str) -> Value:
    records = _records(text)
    names = next(records, None)
    if names is None:
        raise TemplateError("The header line is missing")
    if len(set(names)) < len(names):
        raise TemplateError("Two columns have one name")
    rows: list[Value] = []
    for record in records:
        if len(record) != len(names):
            raise TemplateError(f"Row {len(rows) + 1} has {len(record)} fields, and the header {len(names)}")
        rows.append(dict(zip(names, record, strict=True)))
    return ListValue(rows, ObjectType(dict.fromkeys(names, STRING)))
