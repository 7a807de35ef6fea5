"""Notes on ids that no table lists. They are allowed, but often mean that a file is missing or an id is misspelt."""

from collections.abc import Sequence

import polars as pl

from studypath.store import Store


def resources_note(unlisted: Sequence[str]) -> list[str]:
    if not unlisted:
        return []
    return [f"Resources that events or members name but no resources table lists: {count_and_examples(unlisted)}."]


def files_note(unread: Sequence[str]) -> list[str]:
    if not unread:
        return []
    return [
        "Files that rows name but that are no lectures within the ingested folders, and so were not read: "
        f"{count_and_examples(list(dict.fromkeys(unread)))}."
    ]


class LinkEnds:
    """The entities that the links of one ingest name."""

    def __init__(self) -> None:
        self._ends: dict[str, None] = {}
        self._concepts: set[str] = set()

    def see(self, table: str, rows: pl.DataFrame) -> None:
        if table == "links":
            self._ends |= dict.fromkeys(pl.concat([rows["source"], rows["target"]]).unique(maintain_order=True))
        elif table == "concepts":
            self._concepts.update(rows["id"])

    def note(self, store: Store) -> list[str]:
        others = [end for end in self._ends if end not in self._concepts]
        with store.database.connection() as connection:
            known = {id for (id,) in connection.find("resources", ("id",), ("id",), [(id,) for id in others])}
        unlisted = [end for end in others if end not in known]
        if not unlisted:
            return []
        return [
            "Entities that links name but that are neither known resources nor concepts in these files: "
            f"{count_and_examples(unlisted)}. Their links are kept and used."
        ]


def count_and_examples(ids: Sequence[str]) -> str:
    return f"{len(ids):,} ({', '.join(ids[:5])}{', ...' if len(ids) > 5 else ''})"
