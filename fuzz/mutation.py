"""Changes one field of a case at a time, so that most cases get past their parser's first check."""

import copy
import json
import re
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from lxml import etree

from fuzz.cases import Files, decoded, encoded, zipped

_NUMBERS = [
    *"0 -0 -1 1 2 3 7 12 13 24 32 60 61 99 128 256 999 9999 65536 999999 99999999 2147483648 4294967296".split(),  # noqa: SIM905
    *"0.0 0.5 -0.5 1e-9 1e-320 1e9 1e18 1e308 1e999 nan inf -inf 1,5 1.234,5 1_0 0x10 1/0 50% ² ٣ ① 一".split(),  # noqa: SIM905
    *(str(2**63), str(-(2**63)), str(2**64), "9" * 30, "9" * 400, "9" * 5000),
]
_TIMES = [
    *("0000-00-00", "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00", "2024-02-30 25:61:61", "31/12/99"),
    *("2024-03-31 02:30", "2024-01-01T00:00:00+99:99", "2016-12-31T23:59:60Z", "1 Jan 1", "99:99:99", "2024-W01-1"),
    *("PT", "P1Y2M3W4DT5H6M7.8S", "-PT1S", "PT1e9S", "1h 30m", "2024年1月2日 下午3:04", "13/13/2013 0:00 PM"),
]
_MARKS = [*"\0\t\n\r \"'\\/,;|:.#%&<>[](){}*+?^$=@-_\ufeff\u2028\u0301\x85\xa0ßİﬁ中😀\ud800", "", "..", "\r\n"]
_WORDS = ["null", "true", "[]", "{}", "[[]]", '{"a":1}', "http://[", "//[x]/", "a:b", "%00", "%ff", "&#0;", "x" * 300]
_AWKWARD = _NUMBERS + _TIMES + _MARKS + _WORDS
_VALUES = [None, True, False, 0, -1, 1.5, 1e308, 2**63, 10**400, float("nan"), "", [], {}, [None], [[]], [{}], {"": {}}]
_TOKEN = re.compile(r"\d+|[^\W\d]+|.", re.DOTALL)
_CELL = re.compile(r"[^,;\t\n]+")
_TABLES = (".csv", ".tsv", ".inter", ".item", ".kg", ".link")
_LONG = 30_000

ChangeBytes = Callable[[bytes, int], bytes]


class Mutator:
    def __init__(self, seeds: list[bytes], change_bytes: ChangeBytes) -> None:
        self._seeds, self._change_bytes = [files for seed in seeds if (files := decoded(seed))], change_bytes
        self._random = Random()

    def __call__(self, case: bytes, most_bytes: int, seed: int) -> bytes:
        random = self._random
        random.seed(seed)
        files = decoded(case) or dict(random.choice(self._seeds))
        if random.random() < 0.01:
            files = zipped(files)
        name = random.choices(list(files), [len(content) ** 0.5 + 1 for content in files.values()])[0]
        if len(files) > 1 and random.random() < 0.02:
            del files[name]
        elif _has_rows(name, files[name]) and random.random() < 0.3:
            files[name] = self._many_rows(files[name])
        else:
            files[name] = self._changed(files[name], self._relative(name) or files[name])
        return encoded(files)[:most_bytes]

    def _many_rows(self, content: bytes) -> bytes:
        """A file costs its reader as much as hundreds of rows do, so this tries many changes in one run."""
        top, *rows = content.splitlines()
        rows = [row for row in rows or [top] if len(row) < 2000] or [b"a"]
        changed = (self._changed(*self._random.choices(rows, k=2))[:2000] for _ in range(30))
        return b"\n".join([top, *rows[:3], *changed])

    def _relative(self, name: str) -> bytes | None:
        """A file of the same kind from another seed, which lends its fields."""
        kind = name.rpartition(".")[2]
        others: Files = self._random.choice(self._seeds)
        akin = [content for other, content in others.items() if other.rpartition(".")[2] == kind]
        return self._random.choice(akin) if akin else None

    def _changed(self, content: bytes, relative: bytes) -> bytes:
        if b"\0" in content[:20] or self._random.random() < 0.15:
            return self._change_bytes(content or b" ", len(content) + 50)
        structured = {b"<": self._xml, b"{": self._json, b"[": self._json}.get(content.lstrip()[:1])
        if structured and self._random.random() < 0.85:
            try:
                return structured(content, relative)
            except (ValueError, IndexError, TypeError, RecursionError, etree.XMLSyntaxError):
                pass
        text = self._text(content.decode(errors="surrogateescape"), relative.decode(errors="replace"))
        return text.encode(errors="replace" if "\ud800" in text else "surrogateescape")

    def _text(self, text: str, relative: str) -> str:
        random = self._random
        unit = random.choice([_TOKEN, _TOKEN, _CELL, re.compile(r"\d+"), re.compile(r".*\n?")])
        start, end = random.choice([found.span() for found in unit.finditer(text, 0, 20_000)] or [(0, 0)])
        old, lent = text[start:end], random.choice(unit.findall(relative, 0, 5000) or [""])
        if random.random() < 0.02:
            # Long runs show where time grows faster than the input.
            piece = random.choice([old, text[start : end + random.randint(1, 6)], random.choice(_MARKS)])
            return text[:start] + piece * (_LONG // (len(piece) + 1)) + text[end:]
        odd = random.choice(_NUMBERS if old.isdigit() else _AWKWARD)
        return (
            text[:start] + random.choice(["", odd, odd, odd, old + odd, lent, lent, old + lent, old * 2]) + text[end:]
        )

    def _value(self, old: str, others: list[str]) -> str:
        random = self._random
        lent = random.choice(others or [""])
        return random.choice([random.choice(_AWKWARD), random.choice(_NUMBERS), lent, self._text(old, lent)])

    def _json(self, content: bytes, relative: bytes) -> bytes:
        random, documents = self._random, _documents(content)
        places = list(_places(documents))
        parent, key = random.choice(places)
        lender, lent = random.choice(list(_places(_documents(random.choice([content, relative])))))
        choice, old = random.randrange(7), parent[key]
        if choice == 0:
            del parent[key]
        elif choice == 1 and isinstance(parent, list):
            parent.append(copy.deepcopy(random.choice([old, lender[lent]])))
        elif choice == 1:
            parent[str(lent)] = copy.deepcopy(lender[lent])
        elif choice == 2:
            parent[key] = random.choice([[old], {"id": old}, json.dumps(old), copy.deepcopy(lender[lent])])
        elif choice == 3 or not isinstance(old, str):
            parent[key] = random.choice(_VALUES)
        elif old.startswith("{"):
            parent[key] = self._json(old.encode(), old.encode()).decode()
        else:
            parent[key] = self._value(old, [text for one, at in places if isinstance(text := one[at], str)])
        return "\n".join(map(json.dumps, documents)).encode()

    def _xml(self, content: bytes, relative: bytes) -> bytes:
        random, root = self._random, _tree(content)
        elements = list(root.iter(etree.Element))
        element, lent = random.choice(elements), random.choice(list(_tree(relative).iter(etree.Element)))
        values = [value for one in (*elements[:200], lent) for value in (one.text, *one.values()) if value]
        choice = random.randrange(10)
        if choice == 0:
            element.getparent().remove(element) if element is not root else element.clear()
        elif choice == 1:
            element.addnext(copy.deepcopy(random.choice([element, lent])))
        elif choice == 2:
            element.append(copy.deepcopy(random.choice([element, lent])))
        elif choice == 3:
            element.attrib.update(lent.attrib)
        elif choice == 4:
            del element.attrib[random.choice(element.keys())]
        elif choice < 8 and (attributed := [(one, key) for one in elements for key in one.attrib]):
            element, key = random.choice(attributed)
            element.set(key, self._value(element.get(key), values))
        else:
            element = random.choice([one for one in elements if not len(one)])
            old = element.text or ""
            inner = old.startswith("{") and self._json(old.encode(), old.encode()).decode()
            element.text = inner or self._value(old, values)
        return etree.tostring(root, encoding="utf-8")


def _has_rows(name: str, content: bytes) -> bool:
    return bool(content) and (name.endswith(_TABLES) or bool(re.match(rb"\{.*\}(\n|$)", content)))


def _tree(content: bytes) -> etree._Element:
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False))


def _documents(content: bytes) -> list[Any]:
    try:
        return [json.loads(content)]
    except ValueError:
        return [json.loads(line) for line in content.splitlines() if line.strip()]


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])
