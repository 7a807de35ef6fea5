"""Leaves in each cue only the words that are newly spoken."""

import html
import re
from collections import Counter
from collections.abc import Iterator

from studypath.readers.captions.cues import Cue
from studypath.readers.prose import HAN, tidy

_ROLLING_GAP = 0.5

_BREAK = re.compile(r"<br ?/?>|\\N(?![a-z]+\{)", re.I)
_HARD_SPACE = re.compile(r"\\h(?!at\b|bar\b)")
# Only the tags that players know, so that "x<y and y>z" and "List<T>" survive.
_MARKUP = re.compile(
    r"<rt>[^<]*|</[a-z][\w.-]*>|<[biu](?:\.[\w.-]+)?>|<(?:[cvs]|font|lang|ruby|span|em|strong)(?:[. ][^<>]*)?>"
    r"|<[\d:]+:\d\d\.\d+>|\{\\(?:an?\d|[bius]\d|pos|move|f[ansr]|\d?c&|k)[^{}]*\}|\{/?[biu]\}|\{[ycfsp]:[^{} ]*\}",
    re.I,
)
_GUESS = re.compile(r"\[\? ?([^][]*?) ?\?\]")
_NOISES = (
    "laugh|chuckl|applau|music|inaudible|unintelligible|crosstalk|silence|cough|sigh|clears throat|cheer|pause"
    "|笑|掌声|鼓掌|音乐|咳嗽"
)
# Brackets after a name, or around digits or single letters, are mathematics or code: a[index], [0, 1].
_SOUND = re.compile(
    rf"(?<![A-Za-z0-9\]])\[(?:(?=[^][]*(?:[^\W\d_]{{3}}|[{HAN}]))[^][=+]{{1,80}}| __ )\]:?"
    rf"|[(（【*](?:\w+ ){{0,2}}[{HAN}]{{0,2}}(?:{_NOISES})\w{{0,4}}(?: \w+)?[)）】*]|[♪♫]+",
    re.I,
)
_TURN = re.compile(r"^(?:>>+|[-–—](?![\d-]))\s*|\s>>+(?= [A-Z])")
_LABEL = re.compile(
    rf"(?:^|(?<=[.?!] ))([A-ZÀ-Þ][\w'’.-]*(?:,? (?:[A-ZÀ-Þ][\w'’.-]*|\d+)){{0,3}}|[{HAN}]{{1,5}}\d?)"
    r"(?: \([^()]{1,30}\))?(?::(?: |$)|：)"
)
_ROLE = re.compile(
    r"(?:voice-?over|narrator|speaker|professor|instructor|lecturer|teacher|student|audience|host|interviewer"
    r"|presenter|moderator|man|woman|dr|prof|mr|mrs|ms)\b|.*(?:老师|教授|学生|同学|旁白|主持人|讲师|发言人|说话人)\d?$",
    re.I,
)
_SIGNPOST = re.compile(
    r"(?:definition|example|theorem|lemma|proof|note|step|question|answer|problem|exercise|remember|recall|hint|rule"
    r"|case|part|chapter|lesson|first|second|third|next|finally|summary|warning|input|output|solution)\b"
    r"|.*(?:定义|例|定理|注意|问题|答案|如|是|说|第|步|下|有|括|为)",
    re.I,
)


def spoken(cues: list[Cue]) -> list[Cue]:
    plain = [cue._replace(lines=_plain(cue.lines)) for cue in cues]
    fresh = list(_without_repeats(plain))
    speakers = _speakers([line for cue in fresh for line in cue.lines])

    def unlabelled(line: str) -> str:
        return _LABEL.sub(lambda label: "" if label[1] in speakers else label[0], line).strip()

    said = (cue._replace(lines=list(filter(None, map(unlabelled, cue.lines)))) for cue in fresh)
    return [cue for cue in said if cue.lines]


def _plain(lines: list[str]) -> list[str]:
    # YouTube escapes twice. Tags go first, so that an escaped one stays as text.
    text = html.unescape(html.unescape(_MARKUP.sub("", _BREAK.sub("\n", "\n".join(lines)))))
    text = _SOUND.sub(" ", _GUESS.sub(r"\1", _HARD_SPACE.sub(" ", text)))
    cleaned = (tidy(_TURN.sub("", line.strip())) for line in text.split("\n"))
    return [line for line in cleaned if line]


def _without_repeats(cues: list[Cue]) -> Iterator[Cue]:
    """Rolling captions show a line again above the next one, or again with more words."""
    shown = Cue(0, 0, [])
    for cue in cues:
        lines, before = cue.lines, shown.lines[-4:]
        if before and lines and cue.start - shown.end < _ROLLING_GAP:
            for count in range(min(len(before), len(lines)), 0, -1):
                *whole, last = before[-count:]
                grown = lines[count - 1]
                if lines[: count - 1] == whole and grown.startswith(last):
                    added = grown[len(last) :]
                    if not (added[:1].isalnum() and added[0].isascii()):
                        lines = [*filter(None, [added.strip()]), *lines[count:]]
                        break
        if cue.lines:
            shown = cue
        yield cue._replace(lines=lines)


def _speakers(lines: list[str]) -> set[str]:
    """Which of the words before colons name a speaker, rather than a term such as "DNA" or a "Definition"."""
    labels = Counter(label[1] for line in lines for label in _LABEL.finditer(line))
    words = set(re.findall(r"\w+", " ".join(_LABEL.sub(" ", line) for line in lines))) if labels else set()
    return {
        label
        for label, count in labels.items()
        if _ROLE.match(label) or (not _SIGNPOST.match(label) and (label not in words if label.isupper() else count > 1))
    }
