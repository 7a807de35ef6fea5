"""The settings of both networks over triples."""

from dataclasses import dataclass

from studypath.models.neural.settings import between

_MOST_NUMBERS = 2**27
"""In one tensor of a batch. Training holds several such."""
_SERVED_BATCH = 512


@dataclass(frozen=True)
class TripleSettings:
    """The defaults are those for next steps."""

    width: int = between(64, 1, 256)
    neighbours: int = between(8, 1, 64)
    """The links that are sampled for each entity."""
    graph: bool = True
    prune: bool = True
    """Keep only the resources, and the entities that join a resource to something else."""
    popularity: bool = True
    """Add the logarithm of each resource's number of learners to its logit."""
    history: int = between(20, 1, 1000)
    """How many of the latest resources are seeds."""
    recency: float = between(2.0, 0, 10)
    """The seed that is n places from the end counts n to the minus this."""
    directed: bool = True
    """Give each resource a second vector for when it is a seed, so that A may lead to B without B leading to A."""
    shortlist: int = between(16, 1, 256)
    """How many resources are scored by the whole method in a ranking."""
    negatives: int = between(2048, 1, 16_384)
    """The resources that are drawn for each batch to compete with its answers."""
    rivals: int = between(4, 1, 64)
    """For clicks, how many of the negatives are scored by the whole method beside each click."""
    l2: float = 0.3
    """The weight of the embeddings' squares against the summed loss of all examples."""
    rate: float = between(0.02, 0, 10)
    layer_rate: float = between(0.002, 0, 10)
    """The learning rate of all but the embeddings."""
    batch: int = between(512, 1, 8192)
    examples: int = between(100_000, 1, 2**31 - 1)
    """The most that one epoch sees."""
    epochs: int = 8
    patience: int = 4
    seed: int = 0

    def check_size(self, vectors_per_pair: int, vectors_per_learner: int, names: str) -> None:
        vectors = max(self.shortlist, self.rivals + 1) * vectors_per_pair + vectors_per_learner
        vectors = max(self.batch, _SERVED_BATCH) * vectors + self.negatives * vectors_per_pair
        if vectors * self.width > _MOST_NUMBERS:
            raise ValueError(f"one batch would take gigabytes. Lower {names}, width, shortlist or batch.")


CLICK_DEFAULTS = {
    "width": 32,
    "history": 100,
    "recency": 0.0,
    "directed": False,
    "negatives": 256,
    "batch": 1024,
    "examples": 16_384,
    "epochs": 20,
    "l2": 0.6,
}
"""Where the defaults for clicks differ."""
