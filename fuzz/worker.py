"""One process under libFuzzer. It goes on after a fault, and keeps the smallest case for each place."""

import json
import os
import re
import signal
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path

import atheris

from fuzz.mutation import Mutator
from fuzz.seeds import ROOT

HANG_SECONDS = 4


class Hang(BaseException):
    """No handler of the product's catches it."""


def main(target: str, folder: Path, seconds: float) -> None:
    with atheris.instrument_imports(include=["studypath"], exclude=_compiled_modules()):
        from fuzz import targets

        run = targets.read_files
        if target == "typed":
            run = targets.typed_into(targets.Workspace(folder / "school"))
        seeds = [path.read_bytes() for path in sorted((folder / "seeds").iterdir())]
        # Much is imported or compiled when first used, which must be instrumented and must not count as a hang.
        for seed in seeds:
            _attempt(run, seed, folder, 60)
    flags = ["-max_len=100000", "-len_control=0", "-timeout=300", "-rss_limit_mb=2000", "-report_slow_units=300"]
    arguments = ["fuzz", *flags, f"-artifact_prefix={folder}/faults/", f"{folder}/corpus", f"{folder}/seeds"]
    # `Mutate` is replaced by the real one once fuzzing starts.
    mutator = Mutator(seeds, lambda content, most: atheris.Mutate(content, most))
    atheris.Setup(arguments, _counted(run, folder, seconds), custom_mutator=mutator)
    atheris.Fuzz()


def _compiled_modules() -> list[str]:
    """Numba cannot compile what has been instrumented."""
    source = ROOT / "src"
    compiled = (path for path in source.rglob("*.py") if re.search(rb"@kernel|numba", path.read_bytes()))
    return [".".join(path.relative_to(source).with_suffix("").parts) for path in compiled]


def _counted(run: Callable[[bytes], bool], folder: Path, seconds: float) -> Callable[[bytes], None]:
    start, runs, noted = time.process_time(), 0, 0.0

    def counted(case: bytes) -> None:
        nonlocal runs, noted
        _attempt(run, case, folder, HANG_SECONDS)
        runs, used = runs + 1, time.process_time() - start
        if used > min(noted + 1, seconds):
            noted = used
            (folder / "progress.json").write_text(json.dumps({"runs": runs, "seconds": used}))
        if used > seconds:
            os._exit(0)

    return counted


def _attempt(run: Callable[[bytes], bool], case: bytes, folder: Path, seconds: float) -> None:
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        try:
            run(case)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A panic in a library written in Rust is no `Exception`.
        _keep(error, case, folder / "faults")


def _keep(error: BaseException, case: bytes, faults: Path) -> None:
    frames = traceback.extract_tb(error.__traceback__)
    last = next((frame for frame in reversed(frames) if "/studypath/" in frame.filename), frames[-1])
    place = "-".join(Path(last.filename).with_suffix("").parts[-2:])
    path = faults / f"{type(error).__name__}-{place}-{last.name.strip('<>')}.case"
    if not path.exists() or len(case) < path.stat().st_size:
        path.write_bytes(case)
        path.with_suffix(".txt").write_text("".join(traceback.format_exception(error, limit=-12)), errors="replace")


def _hang(*_: object) -> None:
    raise Hang


if __name__ == "__main__":
    signal.signal(signal.SIGPROF, _hang)
    main(sys.argv[1], Path(sys.argv[2]), float(sys.argv[3]))
