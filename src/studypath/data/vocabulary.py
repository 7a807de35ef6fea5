"""One spelling for each action, kind, role and relation. Words that are not listed are kept, in snake case."""

import re
import unicodedata
from functools import lru_cache

from studypath.data.records import LEARNER_ROLE


def _by_synonym(synonyms: dict[str, str]) -> dict[str, str]:
    return {synonym: word for word, others in synonyms.items() for synonym in (word, *others.split())}


_ACTIONS = _by_synonym(
    {
        "view": "viewed views viewing page_view pageview",
        "watch": "watched watches watching play played",
        "enrol": "enroll enrolled enrols enrolls enrolment enrollment",
        "complete": "completed completes completion finish finished",
        "answer": "answered answers",
        "rate": "rated rates rating",
        "search": "searched searches",
        "save": "saved saves bookmark bookmarked",
        "like": "liked likes",
        "unenrol": "unenroll unenrolled unenrols unenrolls unenrolment unenrollment withdraw withdrawn withdrew",
        "conclude": "concluded concludes",
        "dislike": "disliked dislikes",
        "dismiss": "dismissed dismisses not_interested",
        "open": "opened opens",
        "preview": "previewed previews",
        "share": "shared shares",
        "purchase": "purchased purchases buy bought",
        "click": "clicked clicks",
    }
)
_KINDS = _by_synonym(
    {
        "course": "courses",
        "module": "modules",
        "lesson": "lessons",
        "lecture": "lectures",
        "video": "videos",
        "document": "documents",
        "exercise": "exercises",
        "quiz": "quizzes",
        "piece": "pieces",
    }
)
_ROLES = _by_synonym({LEARNER_ROLE: "learners student students student_enrollment participant pupil trainee 学生 学员"})
_RELATIONS = _by_synonym(
    {
        "teaches": "teach",
        "prerequisite_of": "prerequisiteof is_prerequisite_of prerequisite_for is_prerequisite_for prereq_of",
        "part_of": "partof is_part_of belongs_to",
        "related_to": "relatedto is_related_to related",
        "broader_than": "broaderthan is_broader_than",
    }
)

KINDS = frozenset(_KINDS.values())
"""The kinds that a column name (`video_id`) or a file name (`videos.csv`) can imply."""


def _canonical(text: str, synonyms: dict[str, str]) -> str:
    text = unicodedata.normalize("NFKC", text).strip()
    text = text.rstrip(".") or text
    word = re.sub(r"[\s_-]+", "_", text).lower()
    # Camel case is split only to find a known word, so that any other word is the same in every letter case.
    split = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text).lower()
    return synonyms.get(word) or synonyms.get(split, word)


@lru_cache(256)
def canonical_action(text: str) -> str:
    return _canonical(text, _ACTIONS)


def canonical_kind(text: str) -> str:
    return _canonical(text, _KINDS)


def canonical_role(text: str) -> str:
    return _canonical(text, _ROLES)


def canonical_relation(text: str) -> str:
    return _canonical(text, _RELATIONS)
