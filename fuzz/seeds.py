"""Seeds are the inputs that the tests build. As a pytest plugin, this module collects each test's files."""

import ast
import gzip
import io
import os
import re
import subprocess
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from hashlib import sha1
from pathlib import Path

import pytest

from fuzz.cases import ZIPPED, Files, encoded

ROOT = Path(__file__).parents[1]
TESTS = {
    "tables": "tests/readers/test_{columns,delimited,formats,times,values}.py",
    "texts": "tests/readers/{captions,documents} tests/music/test_lyrics.py",
    "logs": "tests/readers/platforms/activity",
    "exports": "tests/ingest/exports tests/readers/platforms/test_*.py tests/readers/test_{ontology,recbole}.py",
    "scores": "tests/music/test_{score_files,analysis}.py",
}
_TYPED = {
    "chat": "tests/advisor/language/test_responding.py",
    "question": "tests/search/test_questions.py",
    "sparql": "tests/search/test_sparql.py",
}
_SETTINGS = ("updsr:epochs=2,learning_rate=0.01", "kgcn:size=8", "decay:epochs=1", "gemrec:seed=3", "ease")
_LARGEST_BYTES = 40_000
_UNREAD = ("theme", "thumbnail", "Settings", "settings", "WithEffects", "fontTable", "Layout", "Master", "viewProps")
_SPARE_STYLES = re.compile(
    rb'(?s)<w:latentStyles.*</w:latentStyles>|<w:style (?![^>]*"(Normal|Heading1)").*?</w:style>'
)


def collect(target: str, corpus: Path) -> None:
    corpus.mkdir(parents=True, exist_ok=True)
    if target == "typed":
        for files in _typed():
            _keep(files, corpus)
        return
    # Samples of outside data are no seeds.
    command = f"{sys.executable} -m pytest -q -p fuzz.seeds -k 'not sample and not postgres' {TESTS[target]}"
    subprocess.run(["bash", "-c", command], cwd=ROOT, env={**os.environ, "FUZZ_CORPUS": str(corpus)}, check=False)


def _typed() -> Iterator[Files]:
    for parser, tests in _TYPED.items():
        for node in ast.walk(ast.parse((ROOT / tests).read_text(encoding="utf-8"))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value) > 5:
                yield {parser: node.value.encode(errors="ignore")}
    yield from ({"model": settings.encode()} for settings in _SETTINGS)
    yield from ({"goal": goal.encode()} for goal in ("recursion", "learn about neural networks", "押韵", "1"))
    yield {"cursor": b"pAAECAwQFBgcICQoL"}


def _keep(files: Files, corpus: Path) -> None:
    if files and len(case := encoded(files)) <= _LARGEST_BYTES:
        (corpus / sha1(case).hexdigest()).write_bytes(case)


@pytest.fixture(autouse=True, scope="session")
def _collecting(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """Python reports each file that is opened, and each folder that is listed, whichever reader does it."""
    corpus, base = Path(os.environ["FUZZ_CORPUS"]), str(tmp_path_factory.getbasetemp())
    busy, seen = False, set()

    def hear(event: str, arguments: tuple) -> None:
        nonlocal busy
        read = event == "os.listdir" or (event == "open" and arguments[1] == "r")
        if busy or not read or not str(arguments[0]).startswith(base):
            return
        busy = True
        try:
            path = Path(arguments[0])
            if path.exists() and (stamp := (path, path.stat().st_mtime_ns, path.stat().st_size)) not in seen:
                seen.add(stamp)
                _keep(_files_at(path), corpus)
        finally:
            busy = False

    sys.addaudithook(hear)
    yield
    busy = True
    # PDFium opens its files itself.
    for path in Path(base).rglob("*.pdf"):
        _keep(_files_at(path), corpus)


def _files_at(path: Path) -> Files:
    if any((folder / "studypath.db").exists() for folder in (path, *path.parents[:3])):
        return {}
    found = [file for file in path.rglob("*") if file.is_file()] if path.is_dir() else [path]
    if sum(file.stat().st_size for file in found) > 10 * _LARGEST_BYTES:
        return {}
    if path.is_dir():
        return {str(file.relative_to(path)): file.read_bytes() for file in found}
    try:
        return _opened(path.name, path.read_bytes())
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile, tarfile.TarError):
        return {path.name: path.read_bytes()}


def _opened(name: str, content: bytes) -> Files:
    if content.startswith(b"\x1f\x8b"):
        return _opened(name.removesuffix(".gz"), gzip.GzipFile(fileobj=io.BytesIO(content)).read(10 * _LARGEST_BYTES))
    if content[257:262] == b"ustar":
        with tarfile.open(fileobj=io.BytesIO(content)) as tar:
            return {member.name: tar.extractfile(member).read() for member in tar if member.isfile()}
    if not content.startswith(b"PK"):
        return {name: content}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        wanted = [member for member in archive.infolist() if not any(word in member.filename for word in _UNREAD)]
        small = [member for member in wanted if member.file_size < 20 * _LARGEST_BYTES and not member.is_dir()]
        top = f"{name}/" if name.endswith(ZIPPED) else ""
        return {top + member.filename: _SPARE_STYLES.sub(b"", archive.read(member)) for member in small}
