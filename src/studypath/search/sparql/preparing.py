"""From the text of a query to one that is safe to run and has its transitive terms spelt as paths."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from string import ascii_lowercase

from pyoxigraph import Store

from studypath.errors import StudypathError
from studypath.graph.terms import PREFIXES, TRANSITIVE, iri_of

_TOKEN = re.compile(
    r"""(?P<text>"{3}(?:\\.|[^\\])*?"{3}|'{3}(?:\\.|[^\\])*?'{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\#[^\n\r]*)
    |<(?P<iri>[^<>"{}|^`\s]*)>|[?$]\w+
    |(?P<word>\w[\w-]*)?(?::(?P<local>(?:[\w%:-]|\\.|\.(?=\w))*))?""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\\\|\\(?:u00|U000000)([46][1-9A-Fa-f]|[57][0-9Aa])")
_SERVICE = re.compile("(?<=ser)v(?=ice)", re.IGNORECASE)
_DECLARED = re.compile(r"PREFIX\s*([\w.-]*):\s*<([^>]*)>", re.IGNORECASE)
_POSITION = re.compile(r"error at (\d+):(\d+): (.*)", re.DOTALL)
_UPDATES = frozenset({"insert", "delete", "load", "clear", "drop", "create", "add", "move", "copy"})
_VARIABLE = re.compile(r"[?$][\w\x80-\U0010ffff]+")
_HARMLESS = re.compile(r"(?:^|(?<=[\s{]))(?:select|distinct|reduced)\s*\*|\(\s*\*\s*\)|!=|!bound\s*\(", re.IGNORECASE)
_OPEN_ENDED = re.compile(r"[*!\\]|\?(?![\w\x80-\U0010ffff])|describe|construct(?!\s*\{)", re.IGNORECASE)
"""Paths of no length match any node of the graph; a negated path, DESCRIBE and CONSTRUCT WHERE any predicate."""
_DECLARING = re.compile(r"prefix(\s*[\w.-]*:\s*<[^>]*[/:#]>)?", re.IGNORECASE)
"""A prefix that ends within a word would hide that word."""
_KEYWORD_A = re.compile(r"(?<![?$a-z])a(?![a-z])")
_MOST_VARIABLES = 200
_KEYWORDS = frozenset(
    """
    a all as asc ask base bind by construct desc describe distinct exists false filter from graph group having in limit
    minus named not offset optional order prefix reduced select separator true undef union values where with
    """.split()  # noqa: SIM905
)
_PATHS = {iri_of(name): f"(<{iri_of(step)}>+)" for name, step in TRANSITIVE.items()}


def prepared(query: str) -> str:
    # Whether or not the engine decodes escaped letters, none is left for it to decode.
    query = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else escape[0], query)
    if fault := _fault(query):
        raise StudypathError(_explained(query, fault))
    prefixes = PREFIXES | dict(_DECLARED.findall(query))
    for token in reversed(list(_TOKEN.finditer(query))):
        iri = token["iri"] if token["local"] is None else prefixes.get(token["word"] or "", "?") + token["local"]
        if iri in _PATHS:
            # A path may stand only for the predicate of a pattern. The parser knows where that is.
            spelt = query[: token.start()] + _PATHS[iri] + query[token.end() :]
            query = query if _fault(spelt) else spelt
    return query


def matchable(query: str) -> Callable[[str], bool]:
    """Whether a prepared query may match triples of a predicate. In any doubt it may, so the text is not even lexed."""
    variables = list(_VARIABLE.finditer(query))
    plain = _HARMLESS.sub(" ", query)
    declared = _DECLARING.findall(plain)
    if _OPEN_ENDED.search(plain) or not all(declared) or len(variables) > _MOST_VARIABLES:
        return lambda _: True
    # Only a predicate can be followed by an object, a semicolon and a path.
    if any(not _fault(f"{query[: one.end()]} 1 ; (<urn:a>+) {query[one.end() :]}") for one in variables):
        return lambda _: True
    typed = bool(_KEYWORD_A.search(query))

    def named(predicate: str) -> bool:
        word = re.split("[/:#]", predicate)[-1]
        return any(mark + word in query for mark in "/:#<") or (typed and predicate == iri_of("rdf:type"))

    return named


def _fault(query: str) -> str | None:
    """Why the query does not parse once every "service" in it is misspelt, or None.

    A name, text or comment is as valid misspelt, and the keyword SERVICE is not. So the engine's own parser decides
    whether the keyword is there, and never sees it. The new spelling is one that the query lacks, so no names merge.
    """
    lower = query.lower()
    letter = next((letter for letter in ascii_lowercase if letter != "v" and f"ser{letter}ice" not in lower), None)
    if letter is None:
        return 'it spells "service" in too many ways'
    try:
        Store().query(_SERVICE.sub(lambda v: letter if v[0] == "v" else letter.upper(), query), prefixes=PREFIXES)
    except SyntaxError as error:
        return str(error)
    return None


def _explained(query: str, fault: str) -> str:
    declared = PREFIXES.keys() | dict(_DECLARED.findall(query)).keys()
    for token in _TOKEN.finditer(query):
        word = token["word"] or ""
        if token["local"] is None and word.lower() == "service":
            return f"SERVICE {_place(query, token.start())} is refused: queries never reach the network."
        if token["local"] is None and word.lower() in _UPDATES:
            return f"{word.upper()} {_place(query, token.start())} is refused: the graph is read-only here."
        if token["local"] is not None and word not in declared and word != "_":
            known = ", ".join(PREFIXES)
            return f"The prefix {word}: {_place(query, token.start())} is not declared. Built in are {known}."
        called = query[token.end() :].lstrip().startswith("(") or query[: token.start()].endswith("@")
        if token["local"] is None and word.isalpha() and word.lower() not in _KEYWORDS and not called:
            near = "".join(f" Did you mean {one.upper()}?" for one in get_close_matches(word.lower(), _KEYWORDS, 1))
            return f"{word!r} {_place(query, token.start())} is not a SPARQL keyword, and lacks a ? or a prefix.{near}"
    if not (position := _POSITION.match(fault)):
        return f"The query is not valid SPARQL: {fault}."
    offset = sum(len(line) + 1 for line in query.split("\n")[: int(position[1]) - 1]) + int(position[2]) - 1
    cause = " ".join(position[3].split())
    # The parser's list of what it expected is that of its last attempt, and misleads.
    if query.count("{") != query.count("}"):
        cause = "its braces do not pair up"
    elif len(cause) > 160 or cause.startswith("expected one of"):
        cause = "something is missing or misspelt at or before that place"
    near = " ".join(query[max(offset - 25, 0) : offset + 15].split())
    return f"The query is not valid SPARQL {_place(query, offset)}, near {near!r}: {cause}."


def _place(query: str, offset: int) -> str:
    lines = query[:offset].split("\n")
    return f"at line {len(lines)}, column {len(lines[-1]) + 1}"
