"""The list of erasures, kept as a file too. It outlasts the database, so that a restore can repeat the later ones."""

from pathlib import Path

import msgspec

from studypath.errors import StudypathError
from studypath.store.database import Connection
from studypath.store.durable import replacing_durably

FILE_NAME = "erasures.json"


class Entry(msgspec.Struct):
    time: float
    readmitted: bool
    kinds: dict[str, str]
    """The kind of each keyed hash."""


class Ledger(msgspec.Struct):
    key: str | None = None
    erasures: list[Entry] = []


def ledger_of(connection: Connection) -> Ledger:
    rows = connection.rows("SELECT seq, time, readmitted FROM erasures ORDER BY seq")
    entries = {number: Entry(time, bool(readmitted), {}) for number, time, readmitted in rows}
    for digest, kind, number in connection.rows("SELECT digest, kind, erasure FROM suppressions"):
        entries[number].kinds[digest] = kind
    return Ledger(connection.value("SELECT max(secret) FROM suppression_keys"), list(entries.values()))


def save_ledger(connection: Connection, folder: Path) -> None:
    """Under the write lock, so that an older list never replaces a newer."""
    with replacing_durably(folder / FILE_NAME) as draft:
        draft.chmod(0o600)
        draft.write_bytes(msgspec.json.encode(ledger_of(connection)))


def begin_ledger(folder: Path) -> None:
    """An empty file says that nobody has been erased since it was made."""
    if not (folder / FILE_NAME).exists():
        (folder / FILE_NAME).touch(0o600)


def parse_ledger(content: bytes, source: Path) -> Ledger:
    try:
        return msgspec.json.decode(content or b"{}", type=Ledger)
    except msgspec.DecodeError:
        raise StudypathError(f"{source} is not a list of erasures, or is damaged.") from None
