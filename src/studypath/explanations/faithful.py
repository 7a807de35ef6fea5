"""Whether a rewritten sentence states just what the original does.

No program can tell that of free text, so the test is narrow: the same words of substance, or their listed synonyms, in
the same order. Only words that carry no fact may come and go.
"""

import re

_EMPTY = {"a", "an", "the", "that", "which", "also", "so", "then", "here", "indeed", "actually", *"的了也还呢啊吧哦就"}
_SYNONYMS = [
    ("it", "this", "this one", "this resource"),
    ("learners", "students", "people"),
    ("took", "have taken", "chose", "have chosen", "picked", "went on to", "moved on to"),
    ("soon", "shortly"),
    ("teaches", "covers", "explains"),
    ("builds on", "builds upon", "is based on", "rests on", "draws on"),
    ("needs", "requires"),
    ("natural", "logical", "sensible"),
    ("goes well with", "pairs well with", "fits well with", "complements"),
    ("close", "similar"),
    ("text", "wording"),
    ("follows", "comes after"),
    ("is part of", "belongs to"),
    ("about", "around", "roughly", "approximately"),
    ("min", "minutes"),
    ("begun", "started"),
    ("met", "seen", "encountered"),
    ("towards", "toward"),
    ("linked", "connected", "related"),
    ("suggests", "recommends"),
    ("它", "这个资源", "该资源"),
    ("你", "您"),
    ("学习者", "同学", "学生", "学员"),
    ("位", "名"),
    ("之后", "以后", "后面", "后"),
    ("讲解", "讲到", "介绍", "讲授"),
    ("相近", "相似", "类似"),
    ("大约", "约"),
    ("已经", "已"),
]
_USUAL = {word: synonyms[0] for synonyms in _SYNONYMS for word in synonyms}
_PHRASES = "|".join(rf"\b{word}\b" if word.isascii() else word for word in sorted(_USUAL, key=len, reverse=True))
_TOKEN = re.compile(rf"{{\w+}}|{_PHRASES}|[a-z0-9]+|[^ ,.!，。！]")


def faithful(original: str, rewrite: str) -> bool:
    """Both are templates, with slots such as `{source}` where the names and numbers go."""
    return _substance(original) == _substance(rewrite)


def _substance(sentence: str) -> list[str]:
    spelt_out = re.sub(r"\bit['’]s\b", "it is", sentence.lower())
    return [_USUAL.get(token, token) for token in _TOKEN.findall(spelt_out) if token not in _EMPTY]
