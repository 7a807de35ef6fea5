"""The benchmark data, and scoring by the tool that comes with it."""

import argparse
import json
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.process import REPOSITORY, run


@dataclass(frozen=True)
class Benchmark:
    folder: Path
    score_tool: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def tables(self) -> Path:
        return self.folder / "input"

    @property
    def events(self) -> Path:
        return self.tables / "events.csv.gz"

    @property
    def candidates(self) -> Path | None:
        path = self.folder / "candidates.csv.gz"
        return path if path.exists() else None

    def ndcg(self, lists: Path) -> dict[str, float]:
        """NDCG@10 for `all` learners and for each group."""
        report = json.loads(run(sys.executable, self.score_tool, self.folder, lists).output)
        return {group: figures["ndcg"] for group, figures in report.items() if isinstance(figures, dict)}


def command_line(description: str | None) -> argparse.ArgumentParser:
    """The options that every benchmark command has."""
    parser = argparse.ArgumentParser(description=description)
    default = REPOSITORY.parent / "shared" / "data" / "next"
    parser.add_argument("--data", type=Path, default=default, help="the benchmarks' folder (%(default)s)")
    parser.add_argument("--database", metavar="URL", help="use PostgreSQL, in schemas that are dropped afterwards")
    return parser


def benchmarks_in(data: Path, *names: str) -> list[Benchmark]:
    """The named benchmarks, or with no names all of them."""
    data = data.resolve()
    tool = data.parent.parent / "tools" / "score"
    found = {path.parent.name: Benchmark(path.parent, tool) for path in sorted(data.glob("*/test.csv.gz"))}
    if not found or not tool.exists():
        sys.exit(f"Expected benchmarks in {data} and the tool {tool}. Name their folder with --data.")
    if unknown := [name for name in names if name not in found]:
        sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from {', '.join(found)}.")
    return [found[name] for name in names or found]
