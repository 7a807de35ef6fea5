"""Whether two files are one work: by their names, and where they can be compared, by what they hold."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import PurePosixPath
from typing import NamedTuple

from studypath.music.alignment.people import Name, folded, may_be
from studypath.music.alignment.timing import follow
from studypath.music.chromagram import FRAMES_A_SECOND, unpacked
from studypath.readers.prose import gist

SCORE_FORM, RECORDING_FORM, LYRICS_FORM = FORMS = ("score", "recording", "lyrics")
SURE = 0.7

_FORM_WORDS = frozenset({
    "score", "sheet", "recording", "audio", "video", "live", "lyrics", "liedtext", "midi", "performance", "track",
    "the", "a",
})  # fmt: skip
_NUMBER_WORDS = {"number": "no", "nr": "no", "opus": "op"}
_CATALOGUE = re.compile(r"\b(bwv|kv?|d|hob|rv|hwv|woo|op) (\d+)(?: (?:no )?(\d+))?")
_MOST_NAMESAKES = 12
"""Files that share a name in greater numbers are paired only within one composer's, or not at all."""
_SHARED_WORDS = 0.5
_NEAR = 88
_OPENING = 60 * FRAMES_A_SECOND


@dataclass(frozen=True)
class Version:
    resource: str
    form: str
    title: str
    file: str
    composer: Name | None
    chromagram: str | None
    words: str

    @cached_property
    def name(self) -> str:
        """Its title, without the composer or words for the form of file."""
        return self._plain(self.title)

    @cached_property
    def place(self) -> tuple[str, str]:
        """Its course and its file's name, or its folder's if the file is called `score` or the like."""
        *folders, name = PurePosixPath(self.file or "-").parts
        stem = self._plain(PurePosixPath(name).stem)
        if stem.replace(" ", "").isdigit() or not stem:
            return "/".join(folders), stem or (folders[-1] if folders else "")
        return "".join(folders[:1]), stem

    @cached_property
    def catalogue(self) -> str:
        found = _CATALOGUE.search(self.name)
        return " ".join(filter(None, found.groups())) if found else ""

    def _plain(self, text: str) -> str:
        words = re.findall(r"[^\W\d_]+|\d+", folded(text).replace("歌词", ""))
        dropped = _FORM_WORDS | ({self.composer.family, *self.composer.given} if self.composer else set())
        kept = [word for at, word in enumerate(words) if word not in dropped or words[at - 1 : at] == ["in"]]
        return " ".join(_NUMBER_WORDS.get(word, word.lstrip("0") or word) for word in kept)


class Pair(NamedTuple):
    one: str
    other: str
    confidence: float
    reason: str


def pairs_of_versions(versions: Sequence[Version]) -> Iterator[Pair]:
    """The files that may be one work, of which those from `SURE` upwards are."""
    seen = set()
    for block in _blocks(versions):
        for one, other in combinations(block, 2):
            if (one.resource, other.resource) not in seen:
                seen.add((one.resource, other.resource))
                if judged := _judge(one, other):
                    yield Pair(one.resource, other.resource, *judged)


def _blocks(versions: Sequence[Version]) -> Iterator[list[Version]]:
    """Only files that share some part of a name, or their first words, are compared."""
    blocks: dict[tuple[str, ...], list[Version]] = defaultdict(list)
    for version in versions:
        name, family = version.name, version.composer.family if version.composer else ""
        keys = {name, version.place[1], version.catalogue, name[:8], name[-8:], gist(version.words)[:16]} - {""}
        for key in (*((key,) for key in keys), *((key, family) for key in keys if family), version.place):
            blocks[key].append(version)
    return (block for _, block in sorted(blocks.items()) if len(block) <= _MOST_NAMESAKES)


def _judge(one: Version, other: Version) -> tuple[float, str] | None:
    composers = may_be(one.composer, other.composer) if one.composer and other.composer else None
    beside = one.place == other.place and bool(one.place[1])
    numbers, others = (re.findall(r"\d+", version.name) for version in (one, other))
    if composers is False or (not beside and any(a != b for a, b in zip(numbers, others, strict=False))):
        return None
    titled = bool({one.name, one.place[1]} & {other.name, other.place[1]} - {""}) and not one.name.isdigit()
    named = beside or titled or bool(composers and one.catalogue and one.catalogue == other.catalogue)
    near = named or _are_near(one.name, other.name)
    unlike = one.form != other.form
    if not near and not (unlike and one.words and other.words):
        return None
    agree, held = _content_agrees(one, other)
    if agree:
        # Settings of one poem share their words, and arrangements of one hymn their tune.
        sure = unlike or (named and held == "music")
        return (0.95 if sure else 0.45), f"Their {held} agree{'s' * (held == 'music')}{', as do their names' * near}."
    if agree is False:
        return (0.3, f"They share a name, but not their {held}.") if named and unlike else None
    if named and unlike and (beside or composers or len(one.name) >= 15):
        return 0.8, "Their files have one name." if beside else "They have one title."
    return (0.45, "Their titles are alike.") if near else None


def _are_near(one: str, other: str) -> bool:
    from rapidfuzz.fuzz import ratio, token_set_ratio

    return min(len(one), len(other)) > 5 and max(ratio(one, other), token_set_ratio(one, other)) >= _NEAR


def _content_agrees(one: Version, other: Version) -> tuple[bool | None, str]:
    """None if they hold nothing that can be compared."""
    if one.chromagram and other.chromagram:
        score, performance = sorted((one, other), key=lambda version: FORMS.index(version.form))
        opening = unpacked(performance.chromagram or "")[:_OPENING]
        return follow(opening, unpacked(score.chromagram or "")).follows, "music"
    ours, theirs = ({text[at : at + 5] for at in range(len(text) - 4)} for text in (gist(one.words), gist(other.words)))
    return (len(ours & theirs) >= _SHARED_WORDS * min(len(ours), len(theirs)) if ours and theirs else None), "words"
