"""Writes the export of an invented national platform, in the proportions of MOOCCubeX. A seed fixes every byte.

Courses are popular by Zipf's law, and the number of a learner's events is log-normal. Learners keep mostly to a field,
watch a course's videos in order in sittings, skip, go back, drop out, resume, and often go on to the course's sequel.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import polars as pl

EVENTS, LEARNERS, VIDEOS, CONCEPTS, COURSES, FIELDS = 30_000_000, 330_000, 230_000, 640_000, 4_200, 70
DAYS, DAY, FIRST_DAY = 365, 86_400, 1_735_689_600
ENROL, WATCH, COMPLETE = range(3)
_WITH_LATER_EVENTS = 1.038
"""Learners go on after the year ends, by about this much."""

_SYLLABLES = [c + v for c in [*"bdfgklmnprstvz", "br", "st", "pl", "tr"] for v in ("a", "e", "i", "o", "u", "an", "or")]
_HEADS = "theorem method function model law process system structure equation theory analysis effect".split()  # noqa: SIM905
_ENGLISH = (
    "This lesson introduces {} and explains how it leads to {}. We use {} to study the {} of {}, "
    "then compare {} with {}."
)
_CHINESE = "本节介绍{}，并说明它与{}的关系。我们用{}研究{}和{}，再比较{}与{}。"


class Courses(NamedTuple):
    first_video: np.ndarray
    """With one more entry, which ends the last course."""
    field: np.ndarray
    """Ascending, so that a field's courses are neighbours."""
    appeal: np.ndarray
    opening: np.ndarray
    """The day on which each course opens."""


def _shares(total: int, weights: np.ndarray) -> np.ndarray:
    """The bounds of runs that add up to `total`, each at least one long."""
    extra = np.round(np.append(0, weights.cumsum()) / weights.sum() * (total - len(weights))).astype(int)
    return extra + np.arange(len(extra))


def _courses(scale: float, rng: np.random.Generator) -> Courses:
    count = max(round(COURSES * scale), 4)
    fields = max(round(FIELDS * scale), 3)
    field = np.sort(rng.choice(fields, count, p=(size := 1 / np.arange(3, fields + 3)) / size.sum()))
    opening = np.where(rng.random(count) < 0.7, 0, rng.integers(0, DAYS + 1, count))
    videos = _shares(round(VIDEOS * scale), rng.lognormal(0, 0.7, count))
    return Courses(videos, field, (rng.permutation(count) + 5.0) ** -1, opening)


def _words(count: int, chinese: np.ndarray, rng: np.random.Generator) -> pl.Series:
    latin = [pl.Series(_SYLLABLES).gather(rng.integers(len(_SYLLABLES), size=count)) for _ in range(3)]
    characters = pl.Series([chr(0x4E00 + 7 * number) for number in range(2500)])
    han = [characters.gather((2500 * rng.random(count) ** 2).astype(int)) for _ in range(3)]
    return (han[0] + han[1] + han[2]).zip_with(pl.Series(chinese), latin[0] + latin[1] + latin[2])


def _ids(prefix: str, numbers: np.ndarray) -> pl.Series:
    return prefix + pl.Series(numbers).cast(pl.String)


def _links(source: pl.Series, relation: str, target: pl.Series) -> pl.DataFrame:
    return pl.DataFrame({"source": source, "relation": relation, "target": target})


def catalogue(courses: Courses, concept_count: int, rng: np.random.Generator) -> dict[str, pl.DataFrame]:
    """Each concept is introduced by one video. Videos also teach earlier concepts, and their field's basic ones."""
    course_count, video_count = len(courses.field), int(courses.first_video[-1])
    course = np.arange(course_count).repeat(np.diff(courses.first_video))
    place = np.arange(video_count) - courses.first_video[course]
    first_concept = _shares(concept_count, rng.uniform(0.5, 1.5, video_count))
    home = np.arange(video_count).repeat(np.diff(first_concept))
    in_chinese = courses.field % 3 == 1
    chinese = in_chinese[course]

    heads = pl.Series(_HEADS).gather(rng.integers(len(_HEADS), size=concept_count))
    names = _words(concept_count, chinese[home], rng)
    names = (names + " " + heads).zip_with(pl.Series(~chinese[home] & (rng.random(concept_count) < 0.8)), names)

    of_course = first_concept[courses.first_video[course]]
    of_field = first_concept[courses.first_video[np.searchsorted(courses.field, courses.field)[course]]]
    own = first_concept[:-1]
    earlier = np.maximum(own - rng.geometric(0.1, video_count), of_course)
    basic = of_field + ((own - of_field + 1) ** rng.random(video_count) - 1).astype(int)
    taught = pl.DataFrame(
        {
            "video": np.concatenate([home, np.tile(np.arange(video_count), 2)]),
            "concept": np.concatenate([np.arange(concept_count), earlier, basic]),
        }
    ).unique(maintain_order=True)

    common = _words(20_000, np.arange(20_000) % 2 == 1, rng)
    fillers = [common.gather(2 * (10_000 ** rng.random(video_count) - 1).astype(int) + chinese) for _ in range(2)]
    subjects = [names.gather(one) for one in (own, first_concept[1:] - 1, earlier, basic)]
    slots = [pl.lit(words) for words in (*subjects[:3], *fillers, subjects[0], subjects[3])]
    description = pl.when(pl.Series(chinese)).then(pl.format(_CHINESE, *slots)).otherwise(pl.format(_ENGLISH, *slots))
    video_ids, course_ids = _ids("V_", np.arange(video_count)), _ids("C_", np.arange(course_count))
    videos = pl.DataFrame({"id": video_ids, "kind": "video", "title": subjects[0]}).with_columns(
        description=description, duration=rng.lognormal(6.2, 0.5, video_count).round(), position=place + 1
    )
    subject = names.gather(own[courses.first_video[:-1]])
    titles = (subject + "导论").zip_with(pl.Series(in_chinese), "Introduction to " + subject)
    listed = pl.DataFrame({"id": course_ids, "kind": "course", "title": titles})

    needy = np.flatnonzero((earlier < own) & (rng.random(video_count) < 0.5))
    concept_ids = _ids("K_", np.arange(concept_count))
    links = [
        _links(video_ids, "part_of", course_ids.gather(course)),
        _links(video_ids.gather(taught["video"]), "teaches", concept_ids.gather(taught["concept"])),
        _links(concept_ids.gather(earlier[needy]), "prerequisite_of", concept_ids.gather(own[needy])),
        _links(course_ids, "in_field", _ids("F_", courses.field)),
        _links(course_ids, "taught_by", _ids("T_", rng.integers(course_count, size=course_count))),
    ]
    return {
        "resources": pl.concat([listed, videos], how="diagonal"),
        "concepts": pl.DataFrame({"id": concept_ids, "name": names}),
        "links": pl.concat(links),
    }


@numba.njit
def _pick(appeal_so_far, opening, low, high, day, rng):
    """An open course among low:high, by appeal; failing that, any."""
    for _ in range(20):
        course = np.searchsorted(appeal_so_far, rng.uniform(appeal_so_far[low], appeal_so_far[high]), "right") - 1
        if opening[course] <= day:
            break
    return course


@numba.njit
def _walks(bounds, courses, rng):
    """The events of each learner in turn: resource (courses, then videos), action, second and progress."""
    first_video, field, appeal, opening = courses
    count, size = len(field), bounds[-1]
    appeal_so_far = np.append(0.0, appeal.cumsum())
    resource, action = np.empty(size, np.int32), np.empty(size, np.int8)
    second, progress = np.empty(size, np.int32), np.full(size, np.nan, np.float32)
    reached = np.full(count, -1)
    for learner in range(len(bounds) - 1):
        begin, end = bounds[learner], bounds[learner + 1]
        start = rng.uniform(0, DAYS + 1)
        span = rng.exponential(10 + np.sqrt(end - begin))
        home = field[_pick(appeal_so_far, opening, 0, count, start, rng)]
        low, high = np.searchsorted(field, home), np.searchsorted(field, home, "right")
        days = np.sort(start + span * rng.random(end - begin))
        patience, taken, course, now = rng.uniform(0.85, 0.99), [0][:0], -1, 0.0
        for event in range(begin, end):
            day = days[event - begin]
            # A sitting ends, and the next begins later.
            now += rng.lognormal(5.5, 0.7)
            if event == begin or rng.random() < 0.15:
                now = max(now, day * DAY)
            second[event] = now
            if course < 0 or reached[course] >= first_video[course + 1] or rng.random() > patience:
                luck, left = rng.random(), course
                if taken and luck < 0.35:
                    course = taken[len(taken) - min(rng.geometric(0.4), len(taken))]
                elif taken and luck < 0.5 and left + 1 < count and opening[left + 1] <= day:
                    course = left + 1
                else:
                    among = (low, high) if luck < 0.88 else (0, count)
                    course = _pick(appeal_so_far, opening, among[0], among[1], day, rng)
                if reached[course] < 0:
                    taken.append(course)
                    reached[course] = first_video[course]
                    resource[event], action[event] = course, ENROL
                    continue
            luck, video = rng.random(), reached[course]
            if luck < 0.25:
                video -= 1
            elif luck < 0.31:
                video -= 1 + rng.geometric(0.3)
            elif luck < 0.39:
                video += rng.geometric(0.4)
            video = min(max(video, first_video[course]), first_video[course + 1] - 1)
            reached[course] = max(reached[course], video + 1)
            resource[event], action[event] = count + video, COMPLETE if rng.random() < 0.45 else WATCH
            if action[event] == WATCH:
                progress[event] = rng.integers(1, 101) / 100
        for course in taken:
            reached[course] = -1
    return resource, action, second, progress


def events(courses: Courses, ids: pl.Series, learners: int, count: int, rng: np.random.Generator) -> pl.LazyFrame:
    """In order of time, as a log is."""
    bounds = _shares(count, np.minimum(rng.lognormal(0, 1.3, learners), 120))
    resource, action, second, progress = _walks(bounds, courses, rng)
    order = np.argsort(second, kind="stable")
    learner = np.arange(learners, dtype=np.int32).repeat(np.diff(bounds))
    columns = {"learner": learner, "resource": resource, "time": second, "action": action, "progress": progress}
    numbers = pl.DataFrame({name: column[order] for name, column in columns.items()}, nan_to_null=True)
    return numbers.lazy().with_columns(
        learner="U_" + pl.col("learner").cast(pl.String),
        resource=pl.col("resource").cast(pl.UInt32).cat.to(pl.Enum(ids)),
        action=pl.col("action").replace_strict({ENROL: "enrol", WATCH: "watch", COMPLETE: "complete"}),
        time=pl.from_epoch(pl.col("time").cast(pl.Int64) + FIRST_DAY),
    )


def write(folder: Path, scale: float = 1.0, seed: int = 0, activity: float = 1.0) -> None:
    """`export/` holds the tables of a year, and `next-day/` the events of the day after it."""
    rng = np.random.default_rng(seed)
    courses = _courses(scale, rng)
    tables = catalogue(courses, round(CONCEPTS * scale), rng)
    for name in ("export", "next-day"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.write_csv(folder / "export" / f"{name}.csv")
    learners, count = round(LEARNERS * scale * activity), round(EVENTS * scale * activity)
    log = events(courses, tables["resources"]["id"], learners, round(count * _WITH_LATER_EVENTS), rng)
    day = log.slice(count).filter(pl.col("time") < pl.col("time").first() + pl.duration(days=1))
    for name, rows in (("export", log.head(count)), ("next-day", day)):
        rows.sink_csv(folder / name / "events.csv", datetime_format="%Y-%m-%dT%H:%M:%SZ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="of everything; 1 is 30 million events")
    parser.add_argument("--activity", type=float, default=1.0, help="times as many learners and events besides")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    write(options.folder, options.scale, options.seed, options.activity)


if __name__ == "__main__":
    main()
