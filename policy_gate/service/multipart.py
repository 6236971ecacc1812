"""A form's parts, in memory. Starlette's reader spills them to disk, and accepts a form cut short."""

from dataclasses import dataclass, field

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from policy_gate.errors import UsageError

_MOST_PARTS = 16


@dataclass(frozen=True, slots=True)
class FormField:
    name: str
    file_name: str | None
    content: bytes = field(repr=False)


def split_form(body: bytes, boundary: bytes) -> list[FormField]:
    form = _Form()
    try:
        parser = MultipartParser(
            boundary,
            {
                "on_header_field": lambda data, start, end: form.header.extend(data[start:end]),
                "on_header_value": lambda data, start, end: form.value.extend(data[start:end]),
                "on_header_end": form.end_header,
                "on_part_data": lambda data, start, end: form.content.extend(data[start:end]),
                "on_part_end": form.end_part,
                "on_end": form.end,
            },
        )
        parser.write(body)
    except FormParserError:
        raise UsageError("The body is not a valid multipart form") from None
    if not form.is_whole:
        raise UsageError("The multipart form is cut short")
    return form.parts


class _Form:
    def __init__(self) -> None:
        self.parts: list[FormField] = []
        self.is_whole = False
        self.header, self.value, self.content = bytearray(), bytearray(), bytearray()
        self._disposition: dict[bytes, str] = {}

    def end_header(self) -> None:
        if self.header.lower() == b"content-disposition":
            options = parse_options_header(bytes(self.value))[1]
            self._disposition = {name: value.decode(errors="replace") for name, value in options.items()}
        self.header.clear()
        self.value.clear()

    def end_part(self) -> None:
        if len(self.parts) == _MOST_PARTS:
            raise UsageError(f"The form has more than {_MOST_PARTS} parts")
        names, self._disposition = self._disposition, {}
        self.parts.append(FormField(names.get(b"name", ""), names.get(b"filename"), bytes(self.content)))
        self.content.clear()

    def end(self) -> None:
        self.is_whole = True
