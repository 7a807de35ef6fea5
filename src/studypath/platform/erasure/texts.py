"""Ids inside the texts of other people's rows: searches, events' ids, reports and course material."""

import json
from collections.abc import Iterator, Sequence

from studypath.platform.erasure.mentions import Mentions
from studypath.store.database import Connection, Row, quoted

_ROWS_PER_READ = 50_000

_PLAIN = {"events": ("query",), "jobs": ("error",), "audit": ("subject",), "api_keys": ("name",)}
_JSON = {"jobs": ("arguments", "result"), "audit": ("details",)}
_NOT_SEARCHED = (*_PLAIN, "signals")
"""They have been redacted, or hold no words."""
_IDS = ("learners", "learner_aliases")
_MOST_PLACES = 100


def redact(connection: Connection, mentions: Mentions) -> list[str]:
    """Gives the ids that it took from events, so that an import can be kept from bringing them back."""
    taken = []
    for table, plain in _PLAIN.items():
        columns = (*plain, *_JSON.get(table, ()), *(["id"] if table == "events" else []))
        for seq, column, text in _mentioning(connection, table, columns, mentions):
            if column == "id":
                taken.append(text)
            sql = f"UPDATE {table} SET {column} = ? WHERE seq = ?"
            if column in _JSON.get(table, ()):
                connection.rows(sql, (json.dumps(mentions.redacted(json.loads(text))), seq))
            else:
                connection.rows(sql, (None if column == "id" else mentions.redacted(text), seq))
    return taken


def remaining(connection: Connection, mentions: Mentions) -> list[str]:
    """Where else they are mentioned. It is what people wrote, and is not changed on a guess."""
    import sqlalchemy as sa

    from studypath.store.schema import metadata

    found: set[str] = set()
    for name, table in metadata.tables.items():
        columns = [column.name for column in table.columns if isinstance(column.type, sa.Text)]
        if columns and "seq" in table.columns and name not in _NOT_SEARCHED:
            for _, column, text in _mentioning(connection, name, columns, mentions):
                # It may be the same person, as a source names them that no alias joins to the others.
                other = f"the id of another learner, {mentions.redacted(text)!r}" if name in _IDS else None
                found.add(other or f"the database's column {name}.{column}")
    return sorted(found)[:_MOST_PLACES]


def _mentioning(connection: Connection, table: str, columns: Sequence[str], mentions: Mentions) -> Iterator[Row]:
    """The row number, column and text of each mention."""
    has_text = " OR ".join(f'"{column}" IS NOT NULL' for column in columns)
    sql = f"SELECT seq, {quoted(columns)} FROM {table} WHERE seq > ? AND ({has_text}) ORDER BY seq LIMIT ?"
    after = 0
    while mentions and (rows := connection.rows(sql, (after, _ROWS_PER_READ))):
        numbers, *cells = zip(*rows, strict=True)
        for column, texts in zip(columns, cells, strict=True):
            yield from ((numbers[place], column, texts[place]) for place in mentions.places(texts))
        after = numbers[-1]
