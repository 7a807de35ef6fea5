"""Documents cut into words, as flat arrays. Cutting is the slow part of indexing, so only what changes is cut again."""

import zlib
from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.segments import Segment
from studypath.progress import Progress, silent
from studypath.search.fingerprints import Prints, fingerprints, places_of
from studypath.search.text.documents import Document
from studypath.search.text.words import WORD_BYTES, encoded, words_in

Strings = NDArray[np.bytes_]


@dataclass(frozen=True)
class Texts:
    """Each `*_bounds` has one entry more than what it divides: document `d` has pieces `piece_bounds[d:d + 2]`."""

    ids: Prints
    """The fingerprints of the documents' ids."""
    checksums: Ints
    withheld: Flags
    piece_bounds: Ints
    modality: Strings
    start: Floats
    page: Ints
    token_bounds: Ints
    byte_bounds: Ints
    content: NDArray[np.uint8]
    words: Strings
    """Sorted and distinct."""
    tokens: Ints
    """Every word of every piece, as its place in `words`."""

    @staticmethod
    def of(documents: Sequence[Document], progress: Progress = silent) -> "Texts":
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        pieces = [piece for document in documents for piece in document.pieces]
        tokens, ends = array("i"), [0]
        for done, piece in enumerate(pieces):
            if done % 50_000 == 0:
                progress("Indexing the text", done / len(pieces))
            tokens.extend(map(numbers.__getitem__, words_in(piece.text)))
            ends.append(len(tokens))
        words, places = np.unique(np.array(list(map(encoded, numbers)), f"S{WORD_BYTES}"), return_inverse=True)
        content = [piece.text.encode(errors="ignore") for piece in pieces]
        return Texts(
            fingerprints([document.id for document in documents]),
            np.array(list(map(_checksum, documents)), np.int64),
            np.array([document.withheld for document in documents], bool),
            _bounds([len(document.pieces) for document in documents]),
            np.array([piece.modality for piece in pieces], "S12"),
            np.array([piece.start for piece in pieces], float),
            np.array([piece.page or 0 for piece in pieces], np.int32),
            np.array(ends, np.int64),
            _bounds(list(map(len, content))),
            np.frombuffer(b"".join(content), np.uint8),
            words,
            places.astype(np.int32)[np.asarray(tokens)],
        )

    def piece(self, number: int) -> Segment:
        text = self.content[self.byte_bounds[number] : self.byte_bounds[number + 1]].tobytes().decode()
        start = None if np.isnan(self.start[number]) else float(self.start[number])
        return Segment(self.modality[number].decode(), text, start, None, int(self.page[number]) or None)

    def differing(self, documents: Sequence[Document]) -> list[Document]:
        """Those that are not here, or not as they now are."""
        places = places_of(fingerprints([document.id for document in documents]), self.ids).tolist()
        pairs = zip(documents, places, strict=True)
        return [document for document, place in pairs if place < 0 or self.checksums[place] != _checksum(document)]

    def joined(self, kept: Flags, new: "Texts") -> "Texts":
        """The documents that are `kept`, and then the new ones."""
        if not kept.any():
            return new
        pieces = kept.repeat(np.diff(self.piece_bounds))
        tokens = self.tokens[pieces.repeat(np.diff(self.token_bounds))]
        words = np.union1d(self.words[np.bincount(tokens, minlength=len(self.words)) > 0], new.words)

        def joined(name: str, chosen: Flags) -> Any:
            return np.concatenate([getattr(self, name)[chosen], getattr(new, name)])

        def bounds(name: str, chosen: Flags) -> Ints:
            return _bounds(np.concatenate([np.diff(getattr(self, name))[chosen], np.diff(getattr(new, name))]))

        renumbered = (words.searchsorted(part.words).astype(np.int32) for part in (self, new))
        return Texts(
            joined("ids", kept),
            joined("checksums", kept),
            joined("withheld", kept),
            bounds("piece_bounds", kept),
            joined("modality", pieces),
            joined("start", pieces),
            joined("page", pieces),
            bounds("token_bounds", pieces),
            bounds("byte_bounds", pieces),
            joined("content", pieces.repeat(np.diff(self.byte_bounds))),
            words,
            np.concatenate([places[own] for places, own in zip(renumbered, (tokens, new.tokens), strict=True)]),
        )


def _bounds(lengths: Sequence[int] | Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def _checksum(document: Document) -> int:
    spelt = "\0".join(f"{piece.modality} {piece.start} {piece.page} {piece.text}" for piece in document.pieces)
    return zlib.crc32(spelt.encode(errors="ignore"), document.withheld)
