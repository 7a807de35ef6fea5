"""The audit log as CSV."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime

from studypath.data.output import without_formulas
from studypath.platform.audit import AuditEntry

MOST_ROWS = 100_000


def as_csv(entries: Sequence[AuditEntry]) -> str:
    import polars as pl

    rows = [
        vars(entry)
        | {
            "time": datetime.fromtimestamp(entry.time, UTC).isoformat(timespec="seconds"),
            "details": json.dumps(entry.details, ensure_ascii=False),
        }
        for entry in entries
    ]
    numbers = dict.fromkeys(("number", "account", "key"), pl.Int64)
    schema = dict.fromkeys(AuditEntry.__annotations__, pl.String) | numbers
    return without_formulas(pl.DataFrame(rows, schema)).write_csv()
