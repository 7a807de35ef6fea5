"""Whether a passage defines, explains, exemplifies or asks, from its wording in English or Chinese."""

import re
from collections.abc import Iterable

from studypath.data.segments import ASKS, DEFINES, EXEMPLIFIES, EXPLAINS, SCREEN, SPEECH, TEXT, TITLE, Segment

_PROSE = (TITLE, TEXT, SPEECH, SCREEN)
_OPENING_CHARS = 400
_SENTENCE_BREAK = re.compile(r"(?<=[.?!]) (?=[A-Z])|(?<=[。？！])")
_LEAD_IN = re.compile(r"(?:(?:so|and|but|now|well|okay|ok|um|uh|then)\b,? |(?:那么|那|好|首先)[，, ]?)*", re.I)

# A subject that names something: "entropy is a measure" defines, and "this is a problem" does not.
_TERM = (
    r"(?!(?:th[ie]s|these|that|those|there|here|it|he|she|they|we|you|i|my|our|your|his|her|their|what|which|who|how"
    r"|why|if|when|because|since|one|another|today|all|some|the (?:goal|idea|problem|point|thing))\b)"
    r"(?:[\w()'’-]+ ){1,6}?"
)
_CLASS = (
    r"(?:process|task|set|measure|study|field|branch|method|technique|type|kind|form|case|way|function|number|amount"
    r"|ratio|rate|sum|ability|collection|sequence|structure|algorithm|model|quantity|unit|property|tendency"
    r"|rule|formula|procedure|variant|measurement|distribution|operation|approach|theory|system|tool)s?"
)
_CUES = {
    ASKS: (
        r"(?<!, right)(?<!, ok)(?<!, okay)(?<!you know)(?<!对吧)(?<!是吧)(?<!对不对)(?<!好吗)(?<=.{5})[?？][\"”']?$"
        r"|^(?:what|why|how|which|where) (?:is|are|do|does|did|can|could|would|should|happens|many|much)\b"
        r"|^(?:question|exercise|quiz) ?\d*(?:[:.]|$)|\bask yourself\b"
        r"|[吗呢]$|^(?:为什么|什么是|如何|怎样|怎么)|请问|请.{0,4}思考|想一想|^(?:思考题|练习|习题)"
    ),
    EXEMPLIFIES: (
        r"\bfor (?:example|instance)\b|\b(?:an?|one|another|this|simple|worked) (?:\w+ )?example\b"
        r"|^(?:\w+ ){0,2}examples?\b|^e\.g\."
        r"|^(?:suppose|imagine|consider|take the case|say (?:you|we))\b|\blet(?:'s|’s| us) (?:say|suppose|imagine)\b"
        r"|\bto illustrate\b|例如|比如|比方|譬如|举.{0,3}例|例子|为例|^例\s?\d|^例题|^示例|^假[设如]"
    ),
    DEFINES: (
        r"\bdefined (?:as|to be|by)\b|\bwe (?:\w+ )?(?:define|call)\b|\bby .{1,40} (?:we|I) mean\b"
        r"|\b(?:is|are|it's|that's) (?:\w+ )?(?:called|termed)\b"
        r"|\b(?:known|referred to) as\b|\b(?:is|are) said to be\b|\bstands for\b|^definition\b"
        rf"|^{_TERM}(?:refers to|denotes|means(?! that)|is (?:when|where))\b"
        rf"|^{_TERM}(?:is|are) (?:just |simply |basically )?(?:(?:an?|the|one) )?(?:[\w-]+ ){{0,3}}"
        rf"(?:{_CLASS} (?:of|for|that|which|in|by|to)|(?<!the )\w+ (?:that|which|whose|where|in which))\b"
        rf"|^{_TERM}(?:is an? (?:[\w-]+ ){{0,3}}{_CLASS}\b|describes the|gives a (?:way|notion) of)"
        r"|称为|称作|称之为|叫做|叫作|是指|指的是|定义为|定义是|所谓|^定义|^(?![这那它他她我你])[^，。,]{2,14}是一[种类门]"
        r"|^(?![这那它他她我你])[^，。,]{2,12}是[^。]{4,50}的(?:一[门种])?(?:过程|方法|学科|集合|结构|程序|算法|度量|能力|技术|现象|总称)"
    ),
    EXPLAINS: (
        r"\b(?:because|therefore|thus|hence|consequently|so that|as a result|due to|in other words|in order to)\b"
        r"|\b(?:this|that|which) (?:means|implies|ensures|explains|causes|leads to|allows)\b"
        r"|\bthe (?:reason|intuition|idea is)\b|\bfor (?:this|that) reason\b|\bcuz\b|\bstems from\b"
        r"|\b(?:that's|that’s|that is|this is|which is) (?:why|how)\b|\bworks? by\b|\bfollows (?:\w+ )?(?:from|that)\b"
        r"|^(?:since|intuitively|proof|explanation|by \w+ing)\b|(?<=\w),? so (?:the|it|we|they)\b|^the more\b.*, the\b"
        r"|因为|因此|所以|由于|原因[是在]|从而|导致|引起|也就是说|换句话说|意味着|这样[就才]|因而|使得|^证明"
    ),
}
_PATTERNS = {role: re.compile(cue, re.I) for role, cue in _CUES.items()}


def with_roles(segments: Iterable[Segment]) -> list[Segment]:
    """A role that is already set stays."""
    return [s._replace(role=role_of(s.text)) if s.role is None and s.modality in _PROSE else s for s in segments]


def role_of(text: str) -> str | None:
    """The role of the first cue in the passage's opening. Most passages have none."""
    for sentence in _SENTENCE_BREAK.split(text[:_OPENING_CHARS]):
        sentence = _LEAD_IN.sub("", sentence.strip(), count=1)
        cues = [(cue.start(), role) for role, pattern in _PATTERNS.items() if (cue := pattern.search(sentence))]
        if cues:
            # A question asks, whatever else it says, and "so" or "because" often only leads to the point.
            return min(cues, key=lambda cue: (cue[1] != ASKS, cue[1] == EXPLAINS, cue[0]))[1]
    return None
