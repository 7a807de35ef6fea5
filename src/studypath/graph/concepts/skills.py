"""Things that a learner will be able to do, from objectives."""

import re
from bisect import bisect_right
from collections.abc import Iterator

import numpy as np

from studypath.data.segments import SPEECH, TITLE
from studypath.graph.concepts import words
from studypath.graph.concepts.lexicon import is_chinese
from studypath.graph.concepts.reading import Reading

PROMISED, LISTED = 0.8, 0.6
"""The confidence of a skill after "you will be able to", and of a bare command in a description or an objective."""

_PROMISE = re.compile(
    r"(?:\b(?:will|'ll|’ll|should) be able to|\blearn(?:s|ed|t|ing)? (?:how )?to"
    r"|\b(?:teach(?:es)?|shows?) you (?:how )?to|^how to)\b|能够|学会|学习如何|掌握如何",
    re.IGNORECASE,
)
_OBJECTIVES = re.compile(
    r"\b(?:objectives|outcomes|learning goals|will learn|ll learn|be able to:)|(?:学习|教学|课程)目标", re.IGNORECASE
)
_OBJECT = re.compile(r"T?a?[ADGNUV]{0,3}[NULWG](?:OT?[ADGNU]{0,2}[NULW])?(?![NULW])|[njzN]{0,3}[nk](?=[.,)])")
_OPENS_CLAUSE = frozenset(("to", "and", "or", "能够", "学会", "如何", "并", "和", "熟练", "独立", "正确", "能"))
_PER_RESOURCE = 8
_REACH = 300
"""Characters that a promise covers, where speech has no full stops."""


def find_skills(reading: Reading, tags: str) -> Iterator[tuple[int, int, float]]:
    """Each skill's first token, the token after its last, and its confidence."""
    tokens, passages, owner = reading.tokens, reading.corpus.passages, reading.corpus.owner
    promises = [[match.end() for match in _PROMISE.finditer(text)] for text in tokens.texts]
    listing = _under_objectives(reading)
    counts = np.zeros(len(reading.length), int)
    verbs = words.SKILL_VERBS | words.CHINESE_SKILL_VERBS
    is_verb = np.array([word.lower() in verbs for word in tokens.vocabulary.words], bool)
    for verb in np.flatnonzero(is_verb[tokens.kinds]).tolist():
        passage = tokens.passage[verb]
        modality = passages[passage].modality
        opens = (
            tags[verb - 1] in ".,#" or tokens.normals[verb - 1] in _OPENS_CLAUSE or not tokens.words[verb - 1].isalnum()
        )
        if not opens or reading.required[verb] or counts[owner[passage]] >= _PER_RESOURCE:
            continue
        start = tokens.sentence(verb)[0]
        before = bisect_right(promises[passage], tokens.begin[verb])
        promised = before and promises[passage][before - 1] >= max(tokens.begin[start], tokens.begin[verb] - _REACH)
        command = verb - start <= (not tokens.words[start].isalpha()) and not is_chinese(tokens.words[verb])
        described = reading.is_summary[owner[passage]] and modality not in (SPEECH, TITLE) and tags[verb] in "vV"
        match = _OBJECT.match(tags, verb + 1)
        if match and (promised or listing[passage] or (command and described)):
            stop = match.end()
            if not all(_says_nothing(tokens.normals[place], tags[place]) for place in range(verb + 1, stop)):
                counts[owner[passage]] += 1
                yield verb, stop, PROMISED if promised else LISTED


def skill_key(reading: Reading, first: int, stop: int) -> list[str]:
    """The words that identify a skill, so that "solve a linear system" is "solve linear systems"."""
    tokens = reading.tokens
    return [tokens.normals[place] for place in range(first, stop) if tokens.tags[place] not in "Ta"]


def _says_nothing(word: str, tag: str) -> bool:
    return tag in "TaO" or word in words.GENERIC or word in words.CHINESE_GENERIC


def _under_objectives(reading: Reading) -> list[bool]:
    """Short passages that announce objectives, and those that follow until the next heading or page."""
    flags, section = [], None
    for resource, passage in zip(reading.corpus.owner.tolist(), reading.corpus.passages, strict=True):
        if passage.modality != SPEECH and _OBJECTIVES.search(passage.text, 0, 60):
            section = resource, passage.page
        elif passage.modality == TITLE:
            section = None
        flags.append(section == (resource, passage.page) and passage.modality != SPEECH)
    return flags
