"""Which of our courses each of a platform's courses is."""

from dataclasses import dataclass

from studypath.platform.errors import NotFound
from studypath.platform.lti.claimed import course_claims, is_foreign
from studypath.platform.lti.messages import Launch
from studypath.platform.lti.platforms import Platform
from studypath.store.aliases import resolve
from studypath.store.database import Connection, Database

_KEEP = """
    INSERT INTO lti_contexts VALUES (?, ?, ?, ?, ?)
    ON CONFLICT (site, id) DO UPDATE SET title = excluded.title, course = excluded.course
"""
_LIST = """
    SELECT id, title, course FROM lti_contexts WHERE site = ? ORDER BY course IS NOT NULL, title, seq LIMIT ? OFFSET ?
"""


@dataclass(frozen=True)
class JoinedCourse:
    context: str
    title: str
    course: str | None


def course_of(connection: Connection, platform: Platform, launch: Launch) -> str | None:
    """The first match stands, and no second course of any platform is matched to it. Needs the write lock."""
    if (context := launch.context) is None:
        return None
    sql = "SELECT max(course) FROM lti_contexts WHERE site = ? AND id = ?"
    if joined := connection.value(sql, (platform.site, context.id)):
        course = _listed(connection, joined)
    else:
        found = (_listed(connection, id) for id in course_claims(platform, launch, context.id))
        course = next((id for id in found if id and not is_foreign(platform, id) and _is_free(connection, id)), None)
    title = "".join(filter(str.isprintable, context.title or context.label or context.id))[:255]
    connection.rows(_KEEP, (connection.next_number("lti_contexts"), platform.site, context.id, title, course))
    return course


def contexts_of(database: Database, platform: Platform, limit: int, offset: int) -> list[JoinedCourse]:
    with database.connection() as connection:
        return [JoinedCourse(*row) for row in connection.rows(_LIST, (platform.site, limit, offset))]


def join_by_hand(database: Database, platform: Platform, context: str, course: str | None) -> None:
    with database.transaction(write=True) as connection:
        listed = course and _listed(connection, course)
        if course and not listed:
            raise NotFound(f"There is no course with the id {course!r}.")
        sql = "UPDATE lti_contexts SET course = ? WHERE site = ? AND id = ? RETURNING seq"
        if not connection.rows(sql, (listed, platform.site, context)):
            raise NotFound(f"{platform.name} has never launched from a course with the id {context!r}.")


def _listed(connection: Connection, id: str) -> str | None:
    own = resolve(connection, "resources", [id]).get(id, id)
    return own if connection.rows("SELECT 1 FROM resources WHERE id = ? AND kind = 'course'", (own,)) else None


def _is_free(connection: Connection, course: str) -> bool:
    return not connection.rows("SELECT 1 FROM lti_contexts WHERE course = ?", (course,))
