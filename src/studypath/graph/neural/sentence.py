"""What the networks read: a run of words, with what was shown and heard meanwhile."""

from dataclasses import dataclass

from torch import Tensor


@dataclass
class Sentence:
    text: str
    words: list[tuple[int, int]]
    """The characters of each word."""
    frames: Tensor | None = None
    """Time by colour by height by width, as bytes."""
    sound: Tensor | None = None
    """Time by mel band, as log energies."""
    vectors: Tensor | None = None
    """A frozen transformer's vector for each word, kept from the first time that it read them."""

    @property
    def terms(self) -> list[str]:
        return [self.text[begin:end].casefold() for begin, end in self.words]
