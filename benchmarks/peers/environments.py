"""A virtual environment for each peer, as their dependencies conflict with ours and with each other's."""

import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.process import REPOSITORY, Run, run


@dataclass(frozen=True)
class Peer:
    name: str
    version: str
    pins: tuple[str, ...]
    """The dependencies that decide its speed."""
    extras: str = ""
    pins_alone: bool = False
    """Whether to leave out the dependencies that it declares, and install only the pins with theirs."""

    @property
    def label(self) -> str:
        return f"{self.name} {self.version}"

    @property
    def _folder(self) -> Path:
        return REPOSITORY / "benchmarks" / ".peers" / self.name.lower()

    @property
    def _python(self) -> Path:
        return self._folder / "bin" / "python"

    def install(self) -> None:
        """Does nothing if these pins are already installed."""
        requirements = [f"{self.name}{self.extras}=={self.version}", *self.pins]
        receipt = self._folder / "installed.txt"
        if receipt.exists() and receipt.read_text().split() == requirements:
            return
        print(f"Installing {self.label} in {self._folder}", file=sys.stderr)
        run(sys.executable, "-m", "venv", self._folder)
        pip = self._python, "-m", "pip", "install"
        if self.pins_alone:
            run(*pip, "--no-deps", requirements[0])
        run(*pip, *(self.pins if self.pins_alone else requirements))
        receipt.write_text("\n".join(requirements))

    def run(self, *arguments: str | Path) -> Run:
        """On the processor alone, like studypath."""
        return run(
            self._python, "-m", f"benchmarks.peers.with_{self.name.lower()}", *arguments, CUDA_VISIBLE_DEVICES=""
        )


_NUMPY, _SCIPY, _PANDAS, _TORCH = "numpy==2.4.6", "scipy==1.17.1", "pandas==2.3.3", "torch==2.13.0"

IRSPACK = Peer("irspack", "0.5.2", (_NUMPY, _SCIPY, _PANDAS))
IMPLICIT = Peer("implicit", "0.7.3", (_NUMPY, _SCIPY, _PANDAS))
LENSKIT = Peer("LensKit", "2025.8.1", (_NUMPY, _SCIPY, _PANDAS, _TORCH, "pyarrow==27.0.0"))
RECTOOLS = Peer(
    "RecTools",
    "0.19.0",
    ("numpy==1.26.4", _SCIPY, _PANDAS, _TORCH, "pm-implicit==0.7.3", "pytorch-lightning==2.5.2"),
    "[torch]",
)
# It declares Ray, which only its tuner uses, and which looks for cloud metadata when it starts.
RECBOLE = Peer(
    "RecBole",
    "1.2.1",
    ("numpy==1.26.4", _SCIPY, _PANDAS, _TORCH, "scikit-learn", "tensorboard", "colorlog==4.7.2", "colorama==0.4.4",
     "pyyaml", "texttable", "tqdm", "psutil"),
    pins_alone=True,
)  # fmt: skip

YAKE = Peer("YAKE", "0.7.3", (_NUMPY,))
KEYBERT = Peer("KeyBERT", "0.9.0", (_TORCH, "sentence-transformers==6.2.0", "scikit-learn==1.9.1"))
