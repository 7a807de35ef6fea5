"""What a user can tell the readers where a file does not speak for itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal
from zoneinfo import ZoneInfo

from studypath.errors import StudypathError

DateOrder = Literal["dmy", "mdy"]
DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    """Our name for a column to the file's header, as in `{"learner": "uid"}`."""
    timezone: str = "UTC"
    """The zone of times that name none."""
    encoding: str | None = None
    """The encoding of text files. Detected if not given."""
    date_order: DateOrder | None = None
    """How to read 01/02/2020. Decided from each file's other dates if not given."""
    decimal: DecimalMark | None = None
    """How to read 1,234. Decided from each file's other numbers if not given."""
    speech_model: str | None = None
    """The name or folder of the model that transcribes recordings without captions."""
    max_unpacked_gb: float = 100
    """The most that the archives of one ingest may hold together."""

    def __post_init__(self) -> None:
        if self.date_order not in (None, "dmy", "mdy"):
            raise StudypathError(f"--date-order is dmy or mdy, not {self.date_order!r}.")
        if self.decimal not in (None, "point", "comma"):
            raise StudypathError(f"--decimal is point or comma, not {self.decimal!r}.")
        try:
            ZoneInfo(self.timezone)
        except (LookupError, ValueError, OSError):
            raise StudypathError(
                f"Unknown time zone {self.timezone!r}. Give --timezone a name such as Europe/Paris or Asia/Shanghai."
            ) from None
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise StudypathError(
                f"Unknown encoding {self.encoding!r}. Give --encoding a name such as utf-8, cp1252 or gb18030."
            ) from None
