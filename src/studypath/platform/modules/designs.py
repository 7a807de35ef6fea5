"""Modules as they are stored, in their order within each course."""

import json
from dataclasses import asdict, dataclass, field

from studypath.errors import StudypathError
from studypath.platform.errors import NotFound, no_such_resource
from studypath.platform.teaching.scope import Scope
from studypath.store.database import Connection, Database

MOST_MODULES = 200

_OF_COURSE = "SELECT seq, design FROM modules WHERE course = ? AND design IS NOT NULL ORDER BY place"


@dataclass(frozen=True)
class Design:
    title: str
    objectives: list[str] = field(default_factory=list)
    hours: float | None = None
    cases: list[str] = field(default_factory=list)
    tasks: list[str] = field(default_factory=list)
    assessment: str = ""
    resources: list[str] = field(default_factory=list)
    concepts: list[str] = field(default_factory=list)
    published: bool = False


@dataclass(frozen=True)
class Module:
    number: int
    design: Design


class Modules:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, course: str) -> list[Module]:
        with self._database.connection() as connection:
            return _read(connection, course)

    def get(self, course: str, number: int) -> Module:
        modules = self.of(course)
        return modules[_place(modules, number)]

    def courses(self) -> list[str]:
        """Those that have any."""
        with self._database.connection() as connection:
            rows = connection.rows("SELECT DISTINCT course FROM modules WHERE design IS NOT NULL ORDER BY course")
        return [course for (course,) in rows]

    def save(self, scope: Scope, design: Design, number: int | None = None) -> Module:
        """Without a number, it is added at the end."""
        _check(scope, design)
        stored = json.dumps(asdict(design))
        with self._database.transaction(write=True) as connection:
            modules = _read(connection, scope.course)
            if number is not None:
                _place(modules, number)
                connection.rows("UPDATE modules SET design = ? WHERE seq = ?", (stored, number))
            elif len(modules) < MOST_MODULES:
                number = connection.next_number("modules")
                connection.rows("INSERT INTO modules VALUES (?, ?, ?, ?)", (number, scope.course, number, stored))
            else:
                raise StudypathError(f"A course can have at most {MOST_MODULES} modules.")
        return Module(number, design)

    def move(self, course: str, number: int, position: int) -> list[Module]:
        """Positions count from 1. One past either end is that end."""
        with self._database.transaction(write=True) as connection:
            modules = _read(connection, course)
            moved = modules.pop(_place(modules, number))
            modules.insert(min(max(position - 1, 0), len(modules)), moved)
            places = [(place, module.number) for place, module in enumerate(modules)]
            connection.execute_many("UPDATE modules SET place = ? WHERE seq = ?", places)
        return modules

    def remove(self, course: str, number: int) -> None:
        with self._database.transaction(write=True) as connection:
            _place(_read(connection, course), number)
            connection.rows("UPDATE modules SET design = NULL WHERE seq = ?", (number,))


def concepts_now(design: Design, merged: dict[str, str]) -> list[str]:
    """A merged concept is followed to the one that took it in."""
    return list(dict.fromkeys(merged.get(concept, concept) for concept in design.concepts))


def _read(connection: Connection, course: str) -> list[Module]:
    return [Module(number, Design(**json.loads(design))) for number, design in connection.rows(_OF_COURSE, (course,))]


def _place(modules: list[Module], number: int) -> int:
    for place, module in enumerate(modules):
        if module.number == number:
            return place
    raise NotFound(f"This course has no module {number}.")


def _check(scope: Scope, design: Design) -> None:
    if not design.title.strip():
        raise StudypathError("A module needs a title.")
    for resource in design.resources:
        if not scope.sees(resource):
            raise no_such_resource(resource)
    for concept in design.concepts:
        if concept not in scope.atlas.graph.concepts or not scope.nameable(concept):
            raise NotFound(f"There is no concept with the id {concept!r}.")
