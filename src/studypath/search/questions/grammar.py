"""Questions about one thing's neighbours in the graph."""

import re

_LONGEST_QUESTION = 200
_WHAT = r"(?:what|which)(?: (?:concepts?|topics?|things?|skills?|courses?|lessons?|resources?|else))?"
_LEARN = r"(?:learn|know|study|take|do|read|watch|understand|start|play)"
_LEARNING = r"(?:(?:learning|studying|taking|starting|finishing|i (?:can )?(?:learn|study|take|start|finish)) )?"
_MODAL = r"(?:(?:should|must|do|can|could) (?:i|we|you|one) (?:(?:need|have) to )?|to )"
_TEACH = r"(?:teach(?:es)?|covers?|explains?)"
_ASK = r"(?:什么|哪些|啥)(?:内容|知识点?|概念|课程?|东西)?"
_STUDY = r"(?:学习|学完|学会|学了|学|掌握)?"
_SHOULD = r"我?(?:应该|需要|可以|还能|要|该|能|得)?"

_FORMS = {
    "maker": (
        r"who (?:composed|wrote|made|created|arranged) (.+)",
        r"who(?: is| was|'s) the (?:composer|author) of (.+)",
        r"(.+?)的(?:作曲家?|作曲者|作者)是谁",
        r"(.+?)是谁(?:作曲|创作|写|作)的",
        r"谁(?:创作|写)[了的](.+)",
    ),
    "before": (
        rf"{_WHAT} (?:comes?|goes|is needed|{_MODAL}{_LEARN}|do i need)(?: first)? before {_LEARNING}(.+)",
        rf"{_WHAT} (?:do i need(?: to {_LEARN})?|is (?:needed|required)) (?:for|to {_LEARN}) (.+)",
        r"(?:what (?:are|is) )?(?:the )?(?:prerequisites?|prereqs?) (?:of|for|to) (.+)",
        rf"{_WHAT} (?:does|do) (.+) (?:require|need|depend on|build on|assume)",
        r"(.+?)(?:'s)? (?:prerequisites|prereqs)",
        rf"在?{_STUDY}(.+?)(?:之前|以前|前面|前){_SHOULD}先?(?:学习?|掌握|了解|会|懂|是|有)?{_ASK}",
        rf"(.+?)的?(?:先修|前置|先决|预备)(?:课程?|知识|条件|概念|内容)?(?:(?:是|有){_ASK})?",
        rf"{_STUDY}(.+?)(?:需要|要先)先?(?:学习?|掌握)?{_ASK}(?:基础)?",
    ),
    "after": (
        rf"(?:{_WHAT} (?:comes?|is|{_MODAL}{_LEARN})|what's|what)(?: next)? after {_LEARNING}(.+)",
        rf"{_WHAT} (?:follows?|builds? on|depends? on|requires?|needs?) (.+)",
        rf"(?:{_WHAT}|where) (?:does|do) (.+) (?:lead(?: to)?|unlock)",
        rf"在?{_STUDY}(.+?)(?:之后|以后|后面|后){_SHOULD}再?(?:学习?|是|有)?{_ASK}",
        rf"(.+?)的(?:后续|后继)(?:课程?|知识|概念|内容)?(?:(?:是|有){_ASK})?",
    ),
    "covers": (
        rf"{_WHAT} (?:does|do|will) (.+) (?:cover|teach|include|contain)(?: me)?",
        rf"{_WHAT} (?:is|are) (?:covered|taught) (?:in|by) (.+)",
        r"what (?:will|do|can) (?:i|we|you) learn (?:in|from) (.+)",
        rf"(.+?)(?:这门课|这节课)?(?:主要|都)?(?:讲授|讲|教|涵盖|包含|包括|覆盖)(?:了|的是)?{_ASK}",
    ),
    "teaches": (
        rf"(?:{_WHAT}|who) {_TEACH} (.+)",
        r"where (?:can|do|should) (?:i|we|you) (?:learn|study)(?: about)? (.+)",
        r"where (?:is|are) (.+) (?:taught|covered|explained)",
        r"在?(?:哪里|哪儿|什么|哪些|哪个|哪门|哪节)(?:资源|课程?)?(?:可以|能)?(?:讲授|讲解|讲到|讲|教|学到|学习|学)了?(.+)",
        r"(.+?)在哪[里儿]?(?:可以|能)?(?:讲|学)[的到]?",
    ),
}
_PATTERNS = [(form, re.compile(pattern, re.IGNORECASE)) for form, own in _FORMS.items() for pattern in own]


def bare(text: str) -> str:
    """Empty for a text that is too long to be a question."""
    text = " ".join(text.replace("’", "'").split()).rstrip("?？.。!！呢吗 ").removeprefix("请问")
    return text if len(text) <= _LONGEST_QUESTION else ""


def relation_asked(text: str) -> tuple[str, str] | None:
    """The form of the question, and the words that name its subject."""
    text = bare(text)
    for form, pattern in _PATTERNS:
        if (match := pattern.fullmatch(text)) and (subject := match[1].strip(" ,，\"'“”《》")):
            return form, subject
    return None
