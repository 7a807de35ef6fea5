"""Requests such as "easy pieces in 3/4 by Schubert": words, then a kind of resource, then phrases.

Ordinary searches use the same words ("video compression", "long division", "share documents"). So a text is a request
only if it has that shape, and what stands before the kind is a level, a length, a tag, a named thing or a concept.
"""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from studypath.data.arrays import Flags
from studypath.search.finding import Finder
from studypath.search.questions.facets import ANY_KIND, LEVELS, Condition, Facets
from studypath.search.questions.grammar import bare
from studypath.search.questions.listing import best_hits, searched
from studypath.search.questions.wording import Wording
from studypath.search.results import Answer

_OPENING = re.compile(
    r"^(?:(?:please|show|find|list|give|get|recommend|me|i want|i need|are there|what are|what|which|any|some|all"
    r"|the|an?)\s+)+|^(?:请|帮我|给我|我想要?|我要|找一?找?|看|推荐|有没有|有哪些|有什么|哪些|一些|几个|所有)+|有哪些$",
    re.IGNORECASE,
)
_LENGTH = re.compile(
    r"(?:(?:that are |of )?(?:(?P<most>under|less than|shorter than|at most|within|up to|no (?:more|longer) than)"
    r"|over|more than|longer than|at least) |(?P<below>不超过|不到|少于|短于)|(?P<above>超过|至少|长于))?"
    r"(?P<number>\d{1,6}(?:\.\d+)?|an?(?= )|half an|[一两二三四五十半])\s?个?"
    r"(?P<unit>min(?:ute)?s?\b|hours?\b|sec(?:ond)?s?\b|分钟|小时|秒)(?: long)?(?P<tail>以内|之内|以下|内|以上)?",
    re.IGNORECASE,
)
_NUMBERS = {"a": 1, "an": 1, "half an": 0.5, "半": 0.5, "一": 1, "两": 2, "二": 2, "三": 3, "四": 4, "五": 5, "十": 10}
_UNITS = {"s": 1, "秒": 1, "m": 60, "分": 60, "h": 3600, "小": 3600}
_SHORT, _LONG = "short|shorter|brief|quick|简短|较短|短", "long|longer|较长|长"
_TOPIC_CUES = r"on|about|covering|teaching|explaining|(?:(?:that|which) )?(?:teach(?:es)?|covers?|explains?)"
_CUE = re.compile(
    r"\s+(?:but |and (?=not |without ))?(?:(?:that |which )?are )?"
    rf"((?:not )?(?:composed |written )?(?:{_TOPIC_CUES}|by|in|at(?= a \w+ tempo)|for|from|with|tagged)"
    r"|not|without|except)\s+",
    re.IGNORECASE,
)
_NEGATIONS = {"not": "for", "without": "with", "except": "for"}
"""With the cue that each is the opposite of when it stands alone."""
_CHINESE_NEGATION = re.compile("^(?:不是|不含|不带|没有|除了)")
_AROUND_A_NAME = re.compile(
    r"^a (?=\w+ (?:key|tempo)$)|^(?:the )?(?:key of |course )?| (?:time|course)$", re.IGNORECASE
)
_EXACT = re.compile(r"\d\d?/(?:2|4|8|16)|[a-g](?:[#b♯♭]|[- ]sharp|[- ]flat)? m(?:aj|in)or", re.IGNORECASE)
"""A metre or key. Where no resource is linked to it, sharing half of its name counts for nothing."""
_CHINESE_MODIFIERS = re.compile(rf"({'|'.join([*LEVELS, _SHORT, _LONG])}|\d+/\d+拍?)$")
_CHINESE_CUE = re.compile("^(?:关于|有关|讲解|介绍|讲|适合|由)|(?:相关|方面|创作|作曲|写)$")


def filtered(finder: Finder, text: str, k: int, wording: Wording) -> Answer | None:
    """None if the text is no such request."""
    request = _Request(finder, Facets.of(finder.library.catalogue))
    if not request.read(text):
        return None
    topic, passes = " ".join(request.topic), request.passing()
    found = finder.find(topic) if topic else None
    hits = best_hits(finder, passes * (found.scores if found else np.float32(1)), found, k, wording, strict=True)
    phrases = [wording(*one.phrase) for one in request.conditions] + [wording("about", topic)] * bool(topic)
    asked = wording("and").join(phrases)
    if topic and not hits:
        instead = searched(finder, topic, k, wording)
        return replace(instead, interpretation=wording("unmet", asked, instead.interpretation))
    conditions = [(one.name, one.value) for one in request.conditions] + [("about", topic)] * bool(topic)
    corrections = found.corrections if found else {}
    interpretation = wording("filter", asked) + wording.corrections(corrections)
    if not hits:
        interpretation += _nearest_miss(request, wording)
    return Answer("filter", interpretation, hits, conditions, corrections)


def _nearest_miss(request: "_Request", wording: Wording) -> str:
    """Names the one condition, if any, that stands between the request and the most resources."""
    rest = [
        (int(replace(request, conditions=[one for one in request.conditions if one is not left]).passing().sum()), left)
        for left in request.conditions
        if left.name != "kind" and len(request.conditions) > 2
    ]
    count, left = max(rest, key=lambda pair: pair[0], default=(0, None))
    return wording("nearly", wording(*left.phrase), count) if count and left else ""


@dataclass
class _Request:
    finder: Finder
    facets: Facets
    conditions: list[Condition] = field(default_factory=list)
    topic: list[str] = field(default_factory=list)

    def passing(self) -> Flags:
        return np.all([self.finder.standing.visible, *(one.passes for one in self.conditions)], axis=0)

    def read(self, text: str) -> bool:
        text = _OPENING.sub("", bare(text))
        kinds = "|".join([*self.facets.kind_words.values(), ANY_KIND])
        lengths = list(filter(None, map(self._length, _LENGTH.finditer(text))))
        rest = " ".join(_LENGTH.sub(" ", text).split()) if lengths else text
        shape = re.fullmatch(rf"(.*?)(?<![a-z])({kinds})((?:{_CUE.pattern}.*)?)", rest, re.IGNORECASE)
        if not shape or self._is_name(text):
            return False
        self._add(self.facets.kind(shape[2]))
        if not (self._words_before(shape[1].split()) if shape[2].isascii() else self._chinese(shape[1])):
            return False
        self.conditions += lengths
        return self._phrases(shape[3]) and bool(self.conditions)

    def _length(self, match: re.Match[str]) -> Condition | None:
        if not match["tail"] and match.start() == match.start("number"):
            return None
        number = _NUMBERS.get(match["number"].lower()) or float(match["number"])
        at_most = match["most"] or match["below"] or match["tail"] not in (None, "以上")
        return self.facets.length(number * _UNITS[match["unit"][0].casefold()], bool(at_most))

    def _words_before(self, words: list[str]) -> bool:
        """The longest run that means something is taken first, so "long division" is not long."""
        words = [word.strip(",") for word in words if word.lower() != "and"]
        graded = False
        while words:
            for stop in range(min(len(words), 6), 0, -1):
                run = " ".join(words[:stop])
                if stop == 1 and self._grade(run):
                    graded = True
                elif not self._thing(run):
                    if not self._is_name(run):
                        continue
                    self.topic.append(run)
                break
            else:
                if not graded:
                    return False
                self.topic.append(words[0])
            words = words[stop:]
        return True

    def _chinese(self, before: str) -> bool:
        for chunk in filter(None, re.split("[的，、 ]", before)):
            name = _CHINESE_CUE.sub("", chunk)
            if (denied := _CHINESE_NEGATION.sub("", name)) != name and self._denied("for", denied):
                continue
            while name and not self._is_name(name) and (last := _CHINESE_MODIFIERS.search(name)):
                if not (self._grade(last[0]) or self._thing(last[0].removesuffix("拍"))):
                    break
                name = name[: last.start()]
            if name and (chunk.startswith(("关于", "有关")) or not self._thing(name)):
                self.topic.append(name)
        return True

    def _phrases(self, after: str) -> bool:
        """After "on", a phrase that names nothing is more of the topic: "on gradient descent with momentum"."""
        parts = _CUE.split(after)
        for cue, phrase in zip(map(str.lower, parts[1::2]), parts[2::2], strict=True):
            cue = re.sub("composed |written ", "", cue)
            about = bool(re.fullmatch(_TOPIC_CUES, cue))
            if cue in _NEGATIONS or cue.startswith("not "):
                if not self._denied(_NEGATIONS.get(cue, cue.removeprefix("not ")), phrase):
                    return False
            elif about or not self._named(cue, phrase):
                self.topic.append(f"{cue} {phrase}" if self.topic and not about else phrase)
        return True

    def _named(self, cue: str, phrase: str) -> bool:
        graded = cue == "for" and self._grade(phrase)
        return graded or self._things(phrase, cue) or (not self.topic and self._uses(phrase))

    def _denied(self, cue: str, phrase: str) -> bool:
        """False for words that name nothing, as in "documents not saving", unless they can only be a name or topic."""
        within = _Request(self.finder, self.facets, [one for one in self.conditions if one.name == "kind"])
        known = len(within.conditions)
        about = bool(re.fullmatch(_TOPIC_CUES, cue))
        for part in re.split(" n?or ", phrase):
            if not about and within._named(cue, part):
                continue
            if not (about or cue == "by" or self._is_name(part)):
                return False
            within._add(Condition("about", part, ("about", part), self.finder.speaking_of(part)))
        self.conditions += [one.negated() for one in within.conditions[known:]]
        return True

    def _uses(self, name: str) -> bool:
        """As in "pieces with triplets". For lessons a concept is a topic, by which they are better ranked."""
        if ("kind", "piece") not in (one[:2] for one in self.conditions):
            return False
        curriculum = self.finder.library.curriculum
        if (concept := self.finder.concept_named(name)) is None:
            # The music ontology's names avoid words with other meanings, such as "ties". Its ids do not.
            concept = curriculum.index.get(f"music:{'-'.join(name.lower().split())}")
        if concept is None or not self.finder.nameable[concept]:
            return False
        passes = self.finder.linked_to(concept, needing=True)
        condition = Condition("uses", curriculum.concepts[concept], ("uses", curriculum.names[concept]), passes)
        return bool((passes & self.passing()).any()) and self._add(condition)

    def _things(self, phrase: str, cue: str) -> bool:
        """Such as "3/4 time", "the key of G major" or "voice and piano"."""
        short = _AROUND_A_NAME.sub("", phrase)
        if self._thing(phrase, cue) or self._thing(short, cue):
            return True
        if _EXACT.fullmatch(short):
            return self._add(Condition("in", short, ("link", "in", short), self.finder.speaking_of(short)))
        several = [self.facets.link(name, self.finder.standing.visible, cue) for name in short.split(" and ")]
        return all(several) and all(map(self._add, several))

    def _thing(self, name: str, cue: str = "") -> bool:
        facets, standing = self.facets, self.finder.standing
        tag = facets.tag(name, standing.visible) if cue != "by" else None
        if self._add((tag if cue == "tagged" else None) or facets.link(name, standing.visible, cue) or tag):
            return True
        concept = self.finder.concept_named(name) if cue else None
        return concept is not None and self._add(facets.link(standing.curriculum.names[concept], standing.visible, cue))

    def _grade(self, word: str) -> bool:
        if length := re.fullmatch(f"({_SHORT})|{_LONG}", word, re.IGNORECASE):
            kinds = [one.passes for one in self.conditions if one.name == "kind"]
            self._add(self.facets.relative_length(bool(length[1]), np.all([self.finder.standing.visible, *kinds], 0)))
            return True
        return self._add(self.facets.level(word, self.finder.standing.visible))

    def _is_name(self, text: str) -> bool:
        return self.finder.concept_named(text) is not None

    def _add(self, condition: Condition | None) -> bool:
        self.conditions += [condition] if condition else []
        return condition is not None
