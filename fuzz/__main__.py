"""Fuzzes one group of parsers for some minutes of processor time. It needs `pip install atheris`.

    python -m fuzz NAME [--minutes 10] [--folder build/fuzz]

A fault is any exception but StudypathError, a case that takes over 4 s, a crash, or more than 2 GB of memory.
Each lands in FOLDER/NAME/faults. Once it is fixed, a small case of its kind belongs in fuzz/regressions.
A later run goes on from the corpus of the last.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

from fuzz import seeds


def main() -> int:
    parser = argparse.ArgumentParser("python -m fuzz", None, __doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("name", choices=[*seeds.TESTS, "typed"])
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--folder", type=Path, default=Path("build/fuzz"))
    arguments = parser.parse_args()
    folder = _prepared(arguments.name, arguments.folder.absolute() / arguments.name)
    runs, seconds = _fuzz(arguments.name, folder, 60 * arguments.minutes)
    edges = re.findall(r"cov: (\d+)", (folder / "log").read_text(errors="replace"))
    faults = sorted(path for path in (folder / "faults").iterdir() if path.suffix != ".txt")
    print(f"{arguments.name}: {runs:,} runs in {seconds:.0f} s, {edges[-1]} edges, {len(faults)} places with faults")
    print(*faults, sep="\n")
    return int(bool(faults))


def _prepared(name: str, folder: Path) -> Path:
    if not (folder / "seeds").exists():
        seeds.collect(name, folder / "seeds")
    if name == "typed" and not (folder / "school").exists():
        subprocess.run([sys.executable, "-m", "studypath", "demo", "--workspace", folder / "school"], check=True)
    for part in ("corpus", "faults"):
        (folder / part).mkdir(exist_ok=True)
    return folder


def _fuzz(name: str, folder: Path, seconds: float) -> tuple[int, float]:
    """A crash or runaway memory ends a worker, and the next takes over."""
    runs, used, progress = 0, 0.0, folder / "progress.json"
    with (folder / "log").open("a") as log:
        while used < seconds:
            progress.unlink(missing_ok=True)
            command = [sys.executable, "-m", "fuzz.worker", name, folder, str(seconds - used)]
            subprocess.run(command, cwd=seeds.ROOT, stdout=log, stderr=log, check=False)
            if not progress.exists():
                raise SystemExit(f"The worker did not start. See {log.name}.")
            done = json.loads(progress.read_text())
            runs, used = runs + done["runs"], used + done["seconds"]
    return runs, used


sys.exit(main())
