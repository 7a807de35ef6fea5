"""The words by which resources can be filtered: their kinds, levels, tags, lengths and links to named things."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Flags
from studypath.data.catalogue import Catalogue
from studypath.data.records import UNLISTED_KIND
from studypath.graph.facts import BROADER_THAN, MENTIONS, PREREQUISITE_OF, RELATED_TO, TEACHES
from studypath.search.text.words import stems_of, words_in

_KIND_WORDS = {
    "video": "视频|录像|clips?|lectures?",
    "course": "课程|课|class(?:es)?",
    "document": "文档|文章|讲义|课件|articles?|readings?|slides|decks?",
    "exercise": "练习题?|习题",
    "quiz": "测验|quizzes",
    "piece": "乐曲|曲子|曲目|作品|乐谱|歌曲|songs?|scores?|tunes?",
    "audio": "音频|录音|recordings?|podcasts?",
    "picture": "图片|images?|photos?",
    "module": "章节|单元",
}
ANY_KIND = "resources?|materials?|lessons?|something|anything|资源|资料|材料"
LEVELS = (
    "easy|easier|easiest|simple|beginners?|introductory|basic|elementary|novices?|简单|容易|入门级?|初级|初学者|基础",
    "intermediate|medium|moderate|中级|中等难度|中等",
    "hard|harder|hardest|difficult|advanced|experts?|challenging|困难|较难|高级|进阶|难",
)
"""A platform's own names for its levels are looked up here too, so that "easy" finds "Beginner"."""
_NO_FACETS = (TEACHES, MENTIONS, PREREQUISITE_OF, RELATED_TO, BROADER_THAN)
_MOODS = {"sadness": "sad", "joy": "happy", "anger": "angry"}


class Condition(NamedTuple):
    name: str
    value: str
    phrase: tuple[str, ...]
    """A key of `Wording`, and its values."""
    passes: Flags

    def negated(self) -> "Condition":
        return Condition(f"not {self.name}", self.value, ("not", *self.phrase), ~self.passes)


def _key(text: str) -> str:
    return " ".join(stems_of(words_in(text.replace("♭", " flat").replace("♯", " sharp"))))


def _short_names(relation: str, key: str) -> list[str]:
    """Such as "Schubert", "minor key", "slow" and "sad"."""
    first, last = key.partition(" ")[0], key.rpartition(" ")[2]
    if relation.endswith("_by"):
        return [last]
    moods = [_key(adjective) for noun, adjective in _MOODS.items() if relation == "has_emotion" and _key(noun) == key]
    return {"in_key": [f"{last} key"], "at_tempo": [first]}.get(relation, moods)


def _either(names: Iterable[str]) -> str:
    return " or ".join(dict.fromkeys(names))


class Facets:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._of_kind: dict[str, Flags] = {}

    @staticmethod
    def of(catalogue: Catalogue) -> "Facets":
        return catalogue.derived.setdefault("facets", Facets(catalogue))

    @cached_property
    def kind_words(self) -> dict[str, str]:
        """For each kind, a pattern of what people call it. The catalogue's own come first."""
        kinds = [*sorted(set(self._catalogue.kinds)), *_KIND_WORDS]
        own = {kind: f"{re.escape(kind).replace('_', ' ')}(?:e?s)?" for kind in kinds}
        return {kind: "|".join(filter(None, [words, _KIND_WORDS.get(kind)])) for kind, words in own.items()}

    def kind(self, word: str) -> Condition | None:
        """None for a word such as "resources". A kind's own name outranks another's synonym."""
        kinds = [kind for kind, words in self.kind_words.items() if re.fullmatch(words, word, re.IGNORECASE)]
        if not kinds or kinds == [UNLISTED_KIND]:
            return None
        kind = min(kinds, key=lambda kind: not word.lower().startswith(kind))
        if kind not in self._of_kind:
            self._of_kind[kind] = self._catalogue.of_kinds([kind])
        return Condition("kind", kind, ("kind", kind), self._of_kind[kind])

    def level(self, word: str, visible: Flags) -> Condition | None:
        group = next((words for words in LEVELS if re.fullmatch(words, word, re.IGNORECASE)), None)
        fitting = [level for level in self._levels if re.fullmatch(group or re.escape(word), level, re.IGNORECASE)]
        if not group and not fitting:
            return None
        shown = [level for level in fitting if visible[self._levels[level]].any()]
        value = " or ".join(shown) or word
        return Condition("level", value, ("level", value), self._flags(self._levels[level] for level in shown))

    def length(self, seconds: float, at_most: bool) -> Condition:
        duration, phrase = self._catalogue.duration, "at most" if at_most else "at least"
        passes = duration <= seconds if at_most else duration >= seconds
        return Condition(f"seconds {phrase}", f"{seconds:g}", (phrase, f"{round(seconds / 60, 1):g}"), passes)

    def relative_length(self, short: bool, among: Flags) -> Condition | None:
        """The shorter or longer half. None where no length is known."""
        known = self._catalogue.duration[among & (self._catalogue.duration > 0)]
        return self.length(float(np.median(known)), short) if len(known) else None

    def tag(self, text: str, visible: Flags) -> Condition | None:
        tagged = self._catalogue.tagged.get(tag := text.casefold(), [])
        return Condition("tag", tag, ("tag", tag), self._flags([tagged])) if visible[tagged].any() else None

    def link(self, text: str, visible: Flags, cue: str = "") -> Condition | None:
        """Resources linked to the thing of this name or surname. The `cue` "by" prefers `composed_by` to `in_key`."""
        graph, key = self._catalogue.graph, _key(text)
        found = [pair for pair in self._named.get(key, ()) if cue in ("in", "from") or pair[0] != "part_of"]
        if not found and cue and len(key) > 4:
            from rapidfuzz import process
            from rapidfuzz.distance import OSA

            near = process.extractOne(key, self._named.keys(), scorer=OSA.distance, score_cutoff=1)
            # "A minor" is no slip for "B minor".
            found = self._named[near[0]] if near and min(map(len, key.split())) > 2 else []
        linked = {pair: passes for pair in found[:50] if ((passes := self._linked(*pair, visible)) & visible).any()}
        fitting = [pair for pair in linked if cue in pair[0].split("_")] or list(linked)
        fitting = [pair for pair in fitting if _key(self._label(pair[1])) == key] or fitting
        if not fitting:
            return None
        relations = _either(relation for relation, _ in fitting)
        ids, labels = (
            _either(graph.nodes[node] for _, node in fitting),
            _either(self._label(node) for _, node in fitting),
        )
        passes = np.any([linked[pair] for pair in fitting], axis=0)
        return Condition(relations, ids, ("link", relations.replace("_", " "), labels), passes)

    def _label(self, node: int) -> str:
        graph = self._catalogue.graph
        resource = self._catalogue.index.get(graph.nodes[node])
        return graph.label(node) if resource is None else self._catalogue.name(resource)

    def _linked(self, relation: str, node: int, visible: Flags) -> Flags:
        catalogue, graph = self._catalogue, self._catalogue.graph
        whole = catalogue.index.get(graph.nodes[node])
        if whole is not None and not visible[whole]:
            return self._flags([])
        if whole is not None and relation == "part_of":
            return self._flags([list(catalogue.parts.row(whole))])
        sources = graph.source[(graph.target == node) & (graph.relation == graph.relations.index(relation))]
        return np.isin(catalogue.nodes, sources)

    @cached_property
    def _named(self) -> dict[str, list[tuple[str, int]]]:
        """From a name or short name to each relation and node that it may mean."""
        graph = self._catalogue.graph
        rows = np.flatnonzero(~graph.has(*_NO_FACETS))
        named: dict[str, list[tuple[str, int]]] = {}
        for pair in np.unique(graph.relation[rows].astype(np.int64) << 32 | graph.target[rows]).tolist():
            relation, node = graph.relations[pair >> 32], pair & 0xFFFFFFFF
            key = _key(self._label(node))
            for own in {key, *_short_names(relation, key)} - {""}:
                named.setdefault(own, []).append((relation, node))
        return named

    @cached_property
    def _levels(self) -> dict[str, list[int]]:
        levels: dict[str, list[int]] = {}
        for number, level in enumerate(self._catalogue.levels):
            if level:
                levels.setdefault(level.casefold(), []).append(number)
        return levels

    def _flags(self, lists: Iterable[list[int]]) -> Flags:
        flags = np.zeros(len(self._catalogue), bool)
        for numbers in lists:
            flags[numbers] = True
        return flags
