"""A learner's sentence, with the words that name a subject told from those that only ask for it."""

import re
from typing import NamedTuple

_ASKING = frozenset(
    """
    want wanna need wish hope try trying learn study studying understand know master teach explain show tell help get
    start revise review prepare become like love interested curious work mean use about what how why when where me my
    myself can could would please really deeply properly finally quickly scratch everything goal be go take do
    我 我们 想 想要 想学 要 要学 学 学习 学学 搞懂 弄懂 搞清楚 弄清楚 弄明白 明白 懂 请 教 教我 帮 帮我 一下 什么 怎么
    怎样 怎么样 关于 复习 知识 原理 基础 的 和 与 是
    """.split()  # noqa: SIM905
)
_CHINESE_WISH = re.compile("我?们?(?:想要?|要|打算|希望|怎么|如何)(?:自学|学习|学会|学好|学)(?:一下)?|请?教教?我")
"""Blanked before the text is cut into words, since rjieba may join its last character to the subject's first."""
_SUBJECT_TAGS = "NULWVvGADnzjk#"
"""Parts of speech that may say what a subject is: see `graph.concepts.lexicon`."""


class Word(NamedTuple):
    start: int
    end: int
    telling: bool
    """It may be part of a subject, as "gradient" may and "want" or "the" may not."""
    naming: bool
    """It may be a name by itself. That is so of more words, since the tagger misreads Chinese terms."""
    known: bool
    """It is in the dictionary, and so no slip of the fingers."""


def words_of(text: str) -> list[Word]:
    """Punctuation counts as words, so that two names with a comma between them are not neighbours."""
    from studypath.graph.concepts.lexicon import is_chinese, is_word
    from studypath.graph.concepts.tokens import Tokens

    tokens = Tokens.of([_CHINESE_WISH.sub(lambda wish: " " * len(wish[0]), text)])
    words = []
    columns = tokens.begin.tolist(), tokens.end.tolist(), tokens.words, tokens.normals, tokens.tags
    for start, end, word, normal, tag in zip(*columns, strict=True):
        if word != "\n":
            telling = tag in _SUBJECT_TAGS and normal not in _ASKING
            term = len(word) > 1 and (word.isupper() or (is_chinese(word) and tag != "b" and word not in _ASKING))
            words.append(Word(start, end, telling, telling or term, is_chinese(word) or is_word(word)))
    return words


def subject_of(text: str, words: list[Word]) -> str:
    """From the first telling word to the last: "the chain rule" out of "explain the chain rule, please"."""
    telling = [word for word in words if word.telling]
    return text[telling[0].start : telling[-1].end] if telling else text
