"""What is known of a word out of context: its normal form, its likely part of speech and how common it is.

A part of speech is one letter, so that rules over a text's letters are regular expressions:

    N noun          U noun that may be a verb   V verb that may be a noun   G -ing form   A adjective
    L plural noun   W plural or -s verb         v other verb                D participle  R adverb
    T determiner    S subject pronoun           M modal                     t to          B be, have
    I preposition   O of                        C and, or                   a vague modifier
    n Chinese noun  z Chinese verb              j Chinese modifier          k Chinese suffix
    b boilerplate   # number or lone letter     x anything else             . , ( ) punctuation
"""

import re
import unicodedata
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from studypath.graph.concepts import words

HAN = "\u3400-\u9fff\uf900-\ufaff"
HYPHENS = "-\u2010\u2011\u2013"

_PARTS = re.compile(f"[{HYPHENS}]")
_ACRONYM_PLURAL = re.compile(r"[A-Z\d]{2,}s")
_BRITISH = re.compile(r"(?<=\w{3})is(?=ation$|e[dr]?$|ing$)|(?<=\w{3})our(?=$|hood$|ing$|al$)")
_HASH = re.compile(r"(?=.*\d)[\da-f-]{8,}|(?=.{10})[a-z]*(?:\d+[a-z]+){3,}\d*")
_GLUE = "the|your|you|and|to|of|that|which|with|for|will|can|this|from|on"
_GLUED = re.compile(f"(?:{_GLUE})(.{{3,}}?)|(.{{3,}}?)(?:{_GLUE.removesuffix('|on')})")
"""Two words that lost their space when caption lines were joined."""
_IRREGULAR = {
    "matrices": "matrix", "vertices": "vertex", "indices": "index", "axes": "axis", "bases": "base", "leaves": "leaf",
    "criteria": "criterion", "phenomena": "phenomenon", "automata": "automaton", "children": "child", "radii": "radius",
    "corpora": "corpus", "nuclei": "nucleus", "maxima": "maximum", "minima": "minimum", "spectra": "spectrum",
    "bacteria": "bacterium", "mitochondria": "mitochondrion", "formulae": "formula", "stimuli": "stimulus",
    "polyhedra": "polyhedron", "loci": "locus", "foci": "focus", "women": "woman", "lives": "life", "halves": "half",
    "series": "series", "species": "species", "bias": "bias", "lens": "lens", "news": "news", "menus": "menu",
    "heuristics": "heuristic", "metrics": "metric", "topics": "topic", "basics": "basic", "bayes": "bayes",
    "characteristics": "characteristic", "alias": "alias", "chaos": "chaos", "pandas": "pandas", "canvas": "canvas",
}  # fmt: skip
_CLOSED = {
    **dict.fromkeys(words.FILLER | words.FOREIGN, "x"),
    **dict.fromkeys(words.VAGUE, "a"),
    **dict.fromkeys(("i", "we", "you", "they", "he", "she", "it", "who", "which"), "S"),
    **dict.fromkeys(("is", "are", "was", "were", "be", "been", "being", "has", "have", "had", "having"), "B"),
    **dict.fromkeys(("do", "does", "did", "cannot", "let's"), "M"),
    "of": "O",
    "to": "t",
    "a": "T",
    "that": "S",
    "fast": "A",
    "current": "N",
    "key": "N",
}
_NEVER_ACRONYMS = words.FILLER | words.BOILERPLATE
_PENN = {
    "NN": "N", "NNP": "N", "FW": "N", "NNS": "L", "NNPS": "L", "JJ": "A", "JJS": "A", "JJR": "a", "VB": "V", "VBP": "V",
    "VBZ": "v", "VBG": "G", "VBN": "D", "VBD": "D", "RB": "R", "DT": "T", "PRP$": "T", "MD": "M", "IN": "I", "CC": "C",
    "CD": "#",
}  # fmt: skip
_SUFFIXES = (("ly", "R"), ("ing", "G"), ("ed", "D"), (("al", "ic", "ous", "ive", "able", "less", "ary"), "A"))
_PUNCTUATION = {**dict.fromkeys(".!?。\n", "."), **dict.fromkeys(",;:、", ","), "(": "(", ")": ")"}
_JIEBA = {
    **dict.fromkeys(("n", "nz", "nr", "nrt", "nrfg", "ns", "nt", "vn", "an", "j", "l"), "n"),
    "v": "z",
    "a": "j",
    "b": "j",
    "ng": "k",
    "k": "k",
    "g": "k",
}
CHINESE_SUFFIXES = frozenset("树图表栈堆法论学器机性化量率式数值点线体力场波酶链网码流集群环域角形阵根解项层核诗词")
NOUN_SUFFIXES = frozenset("率法器值树机图表量式")
"""These make a noun of the verb before them."""


@cache
def _table(name: str) -> dict[str, str]:
    """One of TextBlob's word tables. Importing the package would import all of NLTK, which takes a second."""
    path = Path(str(distribution("textblob").locate_file(f"textblob/en/en-{name}.txt")))
    lines = path.read_text("utf-8").splitlines()
    return {word: value for word, _, value in (line.partition(" ") for line in lines)}


def commonness(word: str) -> int:
    """Occurrences in a million words of general English."""
    return int(_table("spelling").get(word, 0))


def is_word(word: str) -> bool:
    return word.lower() in _table("lexicon") or word.title() in _table("lexicon")


def is_proper_noun(word: str) -> bool:
    """Known only with a capital."""
    return _table("lexicon").get(word) == "NNP" and word.lower() not in _table("lexicon")


def is_chinese(word: str) -> bool:
    return "\u3400" <= word[:1] <= "\u9fff" or "\uf900" <= word[:1] <= "\ufaff"


def normal_form(word: str) -> str:
    """In lower case, singular and American, with plain hyphens and no possessive."""
    if is_chinese(word):
        return word
    word = unicodedata.normalize("NFKC", word).replace("’", "'").removesuffix("'s").removesuffix("'")
    return "-".join(_BRITISH.sub(_americanised, _singular(part)) for part in _PARTS.split(word)) if word else "'"


def _americanised(match: re.Match[str]) -> str:
    spelling = "iz" if match[0] == "is" else "or"
    word = match.string[: match.start()] + spelling + match.string[match.end() :]
    return spelling if word in _table("lexicon") or word.endswith("ization") else match[0]


def _singular(original: str) -> str:
    word = original.casefold()
    if _ACRONYM_PLURAL.fullmatch(original):
        return word[:-1]
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) < 4 or word[-1] != "s" or word.endswith(("ss", "us", "is", "ics")):
        return word
    known = _table("lexicon")
    if original.isupper() and word not in known:
        return word
    if word.endswith(("yses", "theses", "gnoses")):
        return word[:-2] + "is"
    if word.endswith("sses") or word[:-1] not in known:
        if word.endswith("ies"):
            return word[:-3] + "y"
        if word.endswith(("sses", "xes", "ches", "shes")) or (word.endswith(("ses", "oes")) and word[:-2] in known):
            return word[:-2]
    return word[:-1]


def part_of_speech(word: str, normal: str) -> str:
    if not word[0].isalnum():
        return _PUNCTUATION.get(normal, "x")
    lower = word.casefold().replace("’", "'")
    if _HASH.fullmatch(lower):
        return "x"
    if word[:2].isupper() and word[:2].isalpha() and lower not in _table("lexicon") and normal not in _NEVER_ACRONYMS:
        return "N"
    if lower in _CLOSED and normal not in words.BOILERPLATE:
        return _CLOSED[lower]
    if normal.replace("-", "") in words.BOILERPLATE:
        return "b"
    if word == "Use":
        return "v"
    if "'" in lower:
        stem, _, ending = lower.rpartition("'")
        if ending in ("t", "ll", "d", "re", "ve", "m"):
            return "B" if ending in ("re", "ve", "m") else "M"
        return "A" if part_of_speech(stem, normal) in "NULWA" else "B"
    if len(word) == 1 or sum(map(str.isalpha, word)) < 2 - word.endswith(("+", "#", "*", "D", "d")):
        return "#"
    if "-" in normal:
        lead = normal.partition("-")[0]
        last = _open_class(_PARTS.split(lower)[-1] or lower, normal.rpartition("-")[2])
        if last == "G" and _table("lexicon").get(lower) == "JJ" and _open_class(lead, lead) in "AR":
            return "A"  # long-lasting, but not problem-solving
        return {"N": "N", "U": "N", "V": "N", "G": "N", "L": "L", "W": "L"}.get(last, "A")
    return "#" if word[0].isdigit() and len(word) > 2 else _open_class(lower, normal)


def _open_class(word: str, normal: str) -> str:
    known = _table("lexicon")
    if word not in known:
        glued = _GLUED.fullmatch(word)
        if glued and commonness(glued[1] or glued[2]) > 2:
            return "x"
        plural = "L" if word == normal + "s" else "N"
        return next((letter for suffix, letter in _SUFFIXES if word.endswith(suffix)), plural)
    letter = _PENN.get(known[word], "x")
    stem = normal.removesuffix("e")
    verbal = any(known.get(form, "").startswith("VB") for form in (stem + "ed", stem + "ing", stem + stem[-1:] + "ed"))
    if letter in "NL" and verbal:
        return "U" if letter == "N" else "W"
    if letter in "VD" and known.get(word + "s") == "NNS":
        return "V"
    if letter == "v" and known.get(normal) == "NN" and normal not in words.GENERIC:
        return "W"
    return "v" if letter == "V" else letter


def chinese_part_of_speech(word: str, tag: str) -> str:
    if word in words.CHINESE_MODIFIERS:
        return "j"
    halves = (word[:2], word[2:]) if len(word) > 3 else (word,)
    if halves in words.FIXED_PAIRS:
        return "n"
    if word in words.CHINESE_STOPS or "课" in word or not words.CHINESE_STOPS.isdisjoint(halves):
        return "b"
    if tag == "l" and not set(word).isdisjoint("各之而其了的我你这不有是一"):
        return "x"
    if len(word) == 1:
        return "k" if word in CHINESE_SUFFIXES or tag in ("n", "ng", "k") else "j" if tag in ("a", "b") else "x"
    return _JIEBA.get(tag, "n" if tag == "x" else "x")
