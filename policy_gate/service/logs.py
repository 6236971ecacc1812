"""The service's log: one JSON object a line, on standard error."""

import json
import logging
from datetime import UTC, datetime

log = logging.getLogger("policy_gate.service")


def event(name: str, level: int = logging.INFO, /, **fields: object) -> None:
    log.log(level, name, extra={"fields": {"event": name, **fields}})


def log_as_json(verbose: bool) -> None:
    """Other libraries' logs stay off: they hold addresses with signatures, and pieces of bodies."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLine())
    logging.getLogger().handlers = [logging.NullHandler()]
    levels = {"policy_gate": logging.DEBUG if verbose else logging.WARNING, "uvicorn.error": logging.ERROR}
    for name, level in levels.items():
        logging.getLogger(name).handlers = [handler]
        logging.getLogger(name).setLevel(level)
    log.setLevel(logging.INFO)


class _JsonLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        """An exception's text is left out, since it may hold a secret."""
        fields = getattr(record, "fields", None) or {"event": "log", "message": record.getMessage()}
        if record.exc_info and record.exc_info[0]:
            fields["exception"] = record.exc_info[0].__name__
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        return json.dumps({"time": time, "level": record.levelname.lower(), **fields})
