"""What a build with high effort stores for the advisor."""

from dataclasses import dataclass

from studypath.advisor.dialogue import Policy
from studypath.advisor.paper.circles import Circles
from studypath.advisor.paper.embeddings import Embeddings
from studypath.advisor.paper.network import Design, NetworkPolicy
from studypath.advisor.planning import planned
from studypath.data.curriculum import Curriculum
from studypath.data.sparse import Sparse

ADVISOR = "advisor"
"""The name of the model's companion."""


@dataclass(frozen=True)
class Learned:
    turns: dict[str, float]
    """The mean turns of `planning` and of `network` on validation."""
    network: NetworkPolicy | None
    """It is kept only if it took fewer."""
    concepts: list[str]
    """The concepts as the network numbers them."""

    def policy(self, curriculum: Curriculum) -> Policy:
        """Once an edit has renumbered the concepts, planning serves until the next build."""
        return self.network if self.network and self.concepts == curriculum.concepts else planned


STORED_CLASSES = Learned, NetworkPolicy, Design, Embeddings, Circles, Sparse
