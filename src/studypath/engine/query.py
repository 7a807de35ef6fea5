"""What a caller asks of a list."""

from dataclasses import dataclass

from studypath.errors import StudypathError


@dataclass(frozen=True)
class Query:
    k: int = 10
    kinds: tuple[str, ...] = ()
    """Any of these kinds. With none, and no `only`, the kinds that the learners use."""
    tags: tuple[str, ...] = ()
    """All of these tags."""
    only: tuple[str, ...] | None = None
    exclude: tuple[str, ...] = ()
    diversity: float = 0.0

    def __post_init__(self) -> None:
        if not hasattr(self.k, "__index__") or self.k < 1:
            raise StudypathError(f"k must be a whole number of at least 1, not {self.k!r}.")
        if not hasattr(self.diversity, "__float__") or not 0 <= self.diversity <= 1:
            raise StudypathError(f"diversity must be from 0 to 1, not {self.diversity!r}.")
