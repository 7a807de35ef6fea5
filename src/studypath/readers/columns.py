"""Which table a header belongs to, and which of its columns is which."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from studypath.data.tables import ALIASES
from studypath.data.vocabulary import KINDS, canonical_kind
from studypath.errors import StudypathError
from studypath.readers.base import IncompleteTable, NotATable
from studypath.readers.synonyms import REQUIRED, SYNONYMS, UNITS

HEADER_SEARCH_ROWS = 50

_ID_COLUMNS = {"id", "learner", "resource", "source", "target"}
_DESCRIPTIVE = {"title", "description", "requirements", "url", "file", "visible", "tags"}
_PEOPLE = {"user", "users", "learner", "learners", "student", "students", "teacher", "teachers", "people", "staff"}


@dataclass(frozen=True)
class Layout:
    table: str
    headers: Sequence[str]
    positions: Mapping[str, int]
    """Our name for a column to its place in `headers`."""
    implied: Mapping[str, str] = field(default_factory=dict)
    """What the header says of a column that is absent: `course_id` a kind, `rating` an action."""

    @property
    def columns(self) -> dict[str, str]:
        return {column: self.headers[position].strip() for column, position in self.positions.items()}

    @property
    def unknown(self) -> list[str]:
        """Headers that are not stored. A nameless column, such as the index that pandas writes, is not worth naming."""
        unused = (header.strip() for at, header in enumerate(self.headers) if at not in self.positions.values())
        return [header for header in unused if not re.fullmatch(r"(unnamed\d+|indexlevel\d+)?", header_key(header))]

    def unit(self, column: str) -> str:
        """The unit that a column's header gives to bare numbers, as `minutes` and `progress (%)` do."""
        return UNITS.get(header_key(self.headers[self.positions[column]]), "")


def header_key(header: str) -> str:
    """A header without letter case, spacing or punctuation, or the type that RecBole puts after it."""
    header = re.sub(r":\s*(token|float)(.?seq)?\s*$", "", header, flags=re.IGNORECASE)
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", header).casefold().replace("%", "percent"))


class Recogniser:
    """Matches the headers of one file or sheet to the plain tables, or to `table` alone if that is given."""

    def __init__(self, name: str, columns: Mapping[str, str], table: str | None = None) -> None:
        self._name = name
        self._tables = [table] if table else ["members", "events", "links", "resources", "concepts"]
        self._forced = table is not None
        # A sheet is named "book.xlsx [Courses]"; its own name is the better hint.
        title = name[name.rfind("[") :] if name.endswith("]") else PurePath(name).name.split(".")[0]
        self._name_words = re.findall(r"[^\W\d_]+", title.lower())
        known = {column for synonyms in SYNONYMS.values() for column in synonyms}
        if strange := sorted(set(columns) - known):
            raise StudypathError(f"--column: no table has a column {strange[0]!r}. Use {', '.join(sorted(known))}.")
        self._columns = columns

    def find_header(self, rows: Iterable[Sequence[str]]) -> tuple[int, Layout]:
        """The first of `rows` that is the header of a table. The error describes the nearest miss."""
        candidates = list(rows)
        for at, row in enumerate(candidates):
            if layout := self.recognise(row):
                return at, layout
        filled = [row for row in candidates if any(cell.strip() for cell in row)]
        if not filled:
            raise NotATable(f"{self._name} is empty.")
        raise self._explain(max(filled, key=lambda row: self._nearest(row)[0]))

    def recognise(self, headers: Sequence[str]) -> Layout | None:
        keys = [header_key(header) for header in headers]
        # With more columns, `alias` is likelier a nickname in a list of people.
        pair = not self._forced and sum(map(bool, keys)) == 2
        for table in [*self._tables, *(ALIASES if pair else ())]:
            positions = self._match(table, keys)
            implied = self._implied(table, positions, keys)
            if _missing(table, {*positions, *implied}) or not (self._forced or self._plausible(table, positions, keys)):
                continue
            for position in positions.values():
                if keys.count(keys[position]) > 1:
                    raise StudypathError(f"{self._name} has two columns named {headers[position]!r}. Remove one.")
            return Layout(table, headers, positions, implied)
        return None

    def extend(self, layout: Layout, headers: Sequence[str]) -> Layout:
        """`layout` with the headers that have turned up since. Columns already chosen stay."""
        found = self._match(layout.table, [header_key(header) for header in headers])
        return Layout(layout.table, headers, {**found, **layout.positions}, layout.implied)

    def _match(self, table: str, keys: Sequence[str]) -> dict[str, int]:
        synonyms = SYNONYMS[table]
        positions: dict[str, int] = {}
        for ours, theirs in self._columns.items():
            # `resource=code` also names the id of the resources table.
            column = ours if ours in synonyms else next((c for c, names in synonyms.items() if ours in names), None)
            if column and header_key(theirs) in keys and not (table == "events" and self._is_catalogue_id(ours)):
                positions[column] = keys.index(header_key(theirs))
        free = {key: at for at, key in reversed(list(enumerate(keys))) if at not in positions.values()}
        for column, names in synonyms.items():
            if column not in positions and (name := next((name for name in names if name in free), None)):
                positions[column] = free.pop(name)
        if "action" in positions:
            positions.pop("label", None)
        return {column: positions[column] for column in synonyms if column in positions}

    def _is_catalogue_id(self, ours: str) -> bool:
        """`id=course_id` is meant for the resources. As the events' id it would leave one event for each course."""
        if ours != "id":
            return False
        resource_headers = [*SYNONYMS["events"]["resource"], header_key(self._columns.get("resource", ""))]
        return header_key(self._columns[ours]) in resource_headers

    def _implied(self, table: str, positions: Mapping[str, int], keys: Sequence[str]) -> dict[str, str]:
        if table == "events" and "score" in positions and keys[positions["score"]] in ("rating", "stars", "评分"):
            return {"action": "rate"}
        if table == "resources" and "id" in positions and "kind" not in positions and _DESCRIPTIVE & set(positions):
            # videos_2020.csv lists videos, but course_topics.csv lists no courses.
            words = [word for word in self._name_words if word.endswith("s") or len(self._name_words) == 1]
            hints = [keys[positions["id"]].removesuffix("id"), *words[-1:]]
            if kind := next((kind for kind in map(canonical_kind, hints) if kind in KINDS), None):
                return {"kind": kind}
        return {}

    def _plausible(self, table: str, positions: Mapping[str, int], keys: Sequence[str]) -> bool:
        """Tells apart the tables whose required columns can occur together."""
        activity = {"time", "action", "progress", "score", "query"} & set(self._match("events", keys))
        says_concepts = any(word.startswith("concept") for word in self._name_words)
        if table == "members":
            says_members = any(word.startswith(("member", "enrol", "roster")) for word in self._name_words)
            return not activity or (activity == {"time"} and says_members)
        if table == "resources":
            if says_concepts and not _missing("concepts", set(self._match("concepts", keys))):
                return False
            # `item_id, type, timestamp` is an events table whose learner column is not known.
            return "kind" in keys or bool(_DESCRIPTIVE & set(positions)) or not activity & {"time", "progress", "score"}
        if table == "concepts":
            if says_concepts or any(key.startswith("concept") for key in keys):
                return True
            of_resources = set(self._match("resources", keys)) - {"id", "title", "description", "level", "tags"}
            of_people = _PEOPLE & set(self._name_words) or "email" in keys
            return not of_resources and not of_people and keys[positions["name"]] != "title"
        return True

    def _nearest(self, headers: Sequence[str]) -> tuple[int, str, set[str]]:
        keys = [header_key(header) for header in headers]
        # Among equals the first wins, and members are the least likely to be meant.
        tables = sorted(self._tables, key=lambda table: table == "members")
        matches = [(table, set(self._match(table, keys))) for table in tables]
        return max(((len(found), table, found) for table, found in matches), key=lambda match: match[0])

    def _explain(self, headers: Sequence[str]) -> NotATable:
        count, table, found = self._nearest(headers)
        shown = ", ".join(repr(header.strip()[:30]) for header in headers[:12])
        missing = _missing(table, found)
        if missing and (self._forced or (count > 1 and found & _ID_COLUMNS)):
            advice = f"Add it, or name its header with --column {missing[0]}=HEADER."
            if missing == ["kind"]:
                advice = f"It says what each row is: course, module, video, document or exercise. {advice}"
            looks = "has" if self._forced else f"looks like a table of {table}, but has"
            return IncompleteTable(f"{self._name} {looks} no {missing[0]!r} column among {shown}. {advice}")
        needs = "; ".join(f"{table} need {', '.join(REQUIRED[table])}" for table in self._tables)
        return NotATable(
            f"{self._name} is no known table: its columns are {shown}, but {needs}. "
            "Name other headers with --column, as in --column learner=uid."
        )


def _missing(table: str, found: set[str]) -> list[str]:
    if "query" in found:
        found = found | {"resource"}
    return [column for column in REQUIRED[table] if column not in found]
