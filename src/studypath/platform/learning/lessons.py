"""One resource as a learner is shown it."""

from dataclasses import dataclass

from studypath.data.segments import Segment
from studypath.data.teaching_order import syllabus_of
from studypath.data.withholding import public_description
from studypath.platform.learning.contents import Contents, Form, by_page
from studypath.platform.learning.dismissals import dismissed
from studypath.platform.learning.outlook import Listing, Outlook, Topic, known, surest_first
from studypath.platform.learning.viewing import viewing_of

_MOST_CONCEPTS = 40


@dataclass(frozen=True)
class Passage:
    modality: str
    text: str
    start: float | None


@dataclass(frozen=True)
class Page:
    number: int | None
    pictured: bool
    passages: list[Passage]


@dataclass(frozen=True)
class Taught(Topic):
    start: float | None
    page: int | None


@dataclass(frozen=True)
class Lesson(Listing):
    url: str | None
    description: str
    requirements: str | None
    level: str | None
    start: float | None
    end: float | None
    """With `start`, the seconds of the file between which a clip lies."""
    form: Form | None
    """What its file is, if learners may see any of it."""
    media_type: str | None
    downloadable: bool
    transcript: list[Passage]
    pages: list[Page]
    teaches: list[Taught]
    needs: list[Topic]
    wholes: list[Listing]
    """What holds it, the outermost first."""
    parts: list[Listing]
    previous: Listing | None
    next: Listing | None
    position: float
    """Where the learner left off, as a share of the whole."""
    dismissed: bool


def lesson_of(outlook: Outlook, id: str) -> Lesson:
    standing, store, number = outlook.standing, outlook.library.store, outlook.number(id)
    contents, catalogue = Contents.of(outlook, id), standing.catalogue
    resource = contents.resource
    wholes = [whole for whole in catalogue.wholes.row(number) if outlook.visible[whole]]
    wholes.sort(key=lambda whole: len(catalogue.wholes.row(whole)))
    row = _parts(outlook, wholes[0]) if wholes else []
    before, after = (row[: row.index(number)], row[row.index(number) + 1 :]) if number in row else ([], [])
    viewed = viewing_of(store, standing.learner, id) if standing.learner and outlook.progress[number] else None
    timed = any(segment.start is not None for segment in contents.passages) and contents.form != "score"
    return Lesson(
        **vars(outlook.listing(number)),
        url=resource.url,
        description=public_description(resource),
        requirements=resource.requirements,
        level=catalogue.levels[number],
        start=resource.start,
        end=resource.end,
        form=contents.form,
        media_type=contents.media_type,
        downloadable=contents.downloadable,
        transcript=_passages(contents.spoken or contents.passages) if timed else [],
        pages=[] if timed else _pages(contents),
        teaches=_taught(outlook, number),
        needs=outlook.topics(outlook.needs(outlook.first_resource + number)[:_MOST_CONCEPTS]),
        wholes=[outlook.listing(whole) for whole in wholes],
        parts=[outlook.listing(part) for part in _parts(outlook, number)],
        previous=outlook.listing(before[-1]) if before else None,
        next=outlook.listing(after[0]) if after else None,
        position=viewed.position if viewed else 0,
        dismissed=id in dismissed(standing),
    )


def _passages(segments: list[Segment]) -> list[Passage]:
    return [Passage(segment.modality, segment.text, segment.start) for segment in segments]


def _pages(contents: Contents) -> list[Page]:
    texts, pictured = by_page(contents.passages), contents.pictured
    return [Page(page or None, page in pictured, _passages(texts[page])) for page in sorted({*texts, *pictured})]


def _taught(outlook: Outlook, resource: int) -> list[Taught]:
    """The surest, in the order in which they come."""
    ties = surest_first(outlook.teaches(outlook.lookups.teaching.unsorted(outlook.first_resource + resource)))
    rows = zip(ties.target[:_MOST_CONCEPTS].tolist(), ties.start.tolist(), ties.page.tolist(), strict=False)
    taught = [Taught(**vars(outlook.topic(node)), start=known(start), page=page or None) for node, start, page in rows]
    return sorted(taught, key=lambda one: (one.start or 0, one.page or 0))


def _parts(outlook: Outlook, whole: int) -> list[int]:
    """Its lessons at any depth, in teaching order."""
    catalogue = outlook.standing.catalogue
    leaves = syllabus_of(catalogue, whole) if catalogue.parts.row(whole) else []
    return [leaf for leaf in leaves if outlook.visible[leaf]]
