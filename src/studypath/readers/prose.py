"""Cleans text and mends the lines that a page or screen broke."""

import re
import unicodedata
from collections.abc import Container, Iterable

HAN = "\u3400-\u9fff"
WIDE = HAN + "\u3001-\u30ff\uff00-\uffef"
"""Characters of scripts that put no space between words, with their punctuation."""

BULLET = re.compile(
    r"\s*(?:[•◦▪▫■□●○‣▶►▸➢➤✓✔❖◆◇·\ue000-\uf8ff]\s*|[-–—*+]\s+|\(?\d{1,2}[.)]\s+|\(?[a-z]\)\s+|\d{1,2}、)"
)

_UNSEEN = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u2060\ud800-\uf8ff\ufeff\ufffd-\uffff]")
# Ligatures, and the radicals and styled letters that PDF fonts give in place of the usual characters.
_VARIANTS = re.compile("[\ufb00-\ufb06\u2f00-\u2fdf\U0001d400-\U0001d7ff]")
_WIDE = re.compile(f"[{WIDE}]")
_BROKEN_WORD = re.compile(r"([^\W\d_]+)[-‐]$")
_WORD = re.compile(r"[^\W\d_]+")
_HYPHENATED = re.compile(r"(?:self|non|well|cross|half|ill|quasi|semi|two|three|high|low)-")


def tidy(text: str) -> str:
    text = _VARIANTS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _UNSEEN.sub("", text))
    return " ".join(unicodedata.normalize("NFC", text).split())


def gist(text: str) -> str:
    """Its letters and digits in lower case, which two readings or spellings of one line have in common."""
    return re.sub(r"[\W_]+", "", text.casefold())


def without_bullet(text: str) -> str:
    return text[bullet.end() :] if (bullet := BULLET.match(text)) else text


def vocabulary(lines: Iterable[str]) -> set[str]:
    """The lower-case words and hyphenated pairs that stand whole within the lines."""
    words: set[str] = set()
    broken = False
    for line in lines:
        found = re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)?", line.lower())
        first, broken = int(broken), line.endswith(("-", "‐"))
        words.update(found[first : len(found) - broken])
    return words


def unwrap(lines: Iterable[str], words: Container[str] | None = None) -> str:
    """The lines as one. `words`, the text's vocabulary, is given where a hyphen may only mark a break in a word."""
    parts: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        last = parts[-1][-40:] if parts else " "
        if (head := _BROKEN_WORD.search(last)) and (tail := _WORD.match(line)) and tail[0] not in ("and", "or"):
            if words is not None and _one_word(head[1], tail[0], words):
                parts[-1] = parts[-1][:-1]
        elif not last.endswith("\xad") and not (_WIDE.match(last[-1]) and _WIDE.match(line)):
            parts.append(" ")
        parts.append(line)
    return tidy("".join(parts))


def _one_word(head: str, tail: str, words: Container[str]) -> bool:
    whole, pair = (head + tail).lower(), f"{head}-{tail}".lower()
    if whole in words or pair in words:
        return pair not in words
    if tail[0].isupper() or head.isupper() or len(head) == 1 or _HYPHENATED.match(pair):
        return False
    return not (min(len(head), len(tail)) > 3 and head.lower() in words and tail in words)
