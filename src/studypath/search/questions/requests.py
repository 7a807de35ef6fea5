"""Requests for help, such as "I am stuck on recursion, what should I watch?", in which only the subject counts."""

import re

from studypath.search.finding import Finder
from studypath.search.questions.grammar import bare
from studypath.search.questions.listing import searched
from studypath.search.questions.wording import Wording
from studypath.search.results import Answer
from studypath.search.wishes import words_of

_I_AM = r"i(?:'?m| am| got|'ve been) (?:(?:really|so|still|totally|completely|a bit) )?"
_FORMS = (
    rf"(?:{_I_AM})?(?:stuck (?:on|with)|struggling with|confused (?:about|by)|having (?:trouble|problems) with) (.+)",
    rf"{_I_AM}(?:stuck|lost) (?:at|in|on|with) (.+)",
    r"(?:(?:can|could) you )?(?:help me (?:with|on|(?:to )?(?:learn|understand))|teach me)(?: about)? (.+)",
    r"i (?:need|want) (?:some )?help (?:with|on|understanding) (.+)",
    r"i(?: want| need| would like|'d like|(?:'m| am) trying) to (?:learn(?: more)?|study|understand)"
    r"(?: about)? (.+)",
    r"i (?:don'?t|do not|can'?t|cannot) understand (.+)",
    r"what (?:should|can|do) i (?:watch|read|study) (?:about|on|for|to (?:learn|understand)(?: about)?) (.+)",
    r"我?卡在了?(.+?)(?:这里|上)?了?",
    r"我?在(.+?)(?:这里|上)?卡住了?",
    r"(?:我?想要?|我要|能?帮帮?我)(?:学习|学会|学|了解|理解|弄懂|搞懂|讲讲|复习)(?:一下)?(.+)",
    r"(?:我[看搞弄听]?|[看搞弄听])不(?:懂|明白)(.+)",
    r"(?:关于|学习?)(.+?)[,，]?我?(?:应该|该|可以)看些?(?:什么|啥)",
)
_PATTERNS = [re.compile(pattern, re.IGNORECASE) for pattern in _FORMS]
_GREETING = re.compile(r"^(?:(?:hi|hello|please|help)[,!] |please |你好[,，]?|请)+", re.IGNORECASE)
_AFTERTHOUGHT = re.compile(
    r"(?:[,.;!?] ?(?:(?:and|so|but) )?(?:what|which|where|how|can|could|any|is|are|do|help|please|thanks|i)\b"
    r"| (?:and |so )?(?:what|which \w+) should i\b| please$"
    r"|[,，。；！？] ?(?:我|应该|该|要|需要|有|能|可以|怎么|请|帮|求|看什么|推荐)).*",
    re.IGNORECASE,
)


def help_asked(text: str) -> str | None:
    """The words that name what help is wanted with."""
    text = _GREETING.sub("", bare(text))
    for wording in (_AFTERTHOUGHT.sub("", text), text):
        for pattern in _PATTERNS:
            if (match := pattern.fullmatch(wording)) and (subject := match[1].strip(" ,，\"'“”《》")):
                return subject
    return None


def helped(finder: Finder, subject: str, k: int, wording: Wording) -> Answer:
    """A stray word or character in common is no help, so the answer is then empty."""
    if _is_held(finder, subject):
        return searched(finder, subject, k, wording)
    return Answer("search", wording("nothing", subject), [], [("about", subject)])


def _is_held(finder: Finder, subject: str) -> bool:
    """The subject is found whole, or names a concept, or most of its words are found."""

    def spoken_of(text: str) -> bool:
        return bool(finder.speaking_of(text)[finder.standing.visible].any())

    words = [subject[word.start : word.end] for word in words_of(subject) if word.naming] or [subject]
    if spoken_of(subject) or any(finder.concept_named(word) is not None for word in words):
        return True
    # A search allows for slips, but would take any one character of a Chinese word for the word.
    found = [bool(finder.find(word).scores.any()) if word.isascii() else spoken_of(word) for word in words]
    return 2 * sum(found) > len(found)
