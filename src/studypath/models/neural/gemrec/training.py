"""GEMRec's two losses: that of the recommendation, and that of the edit distance."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, logsigmoid, mse_loss

from studypath.data.arrays import Floats, Ints, slices
from studypath.data.clicks import Clicks
from studypath.data.dataset import Dataset
from studypath.data.histories import Histories
from studypath.models.counts import NextSteps
from studypath.models.neural.gemrec.graphs import Atlas, Subgraphs, edit_distances
from studypath.models.neural.gemrec.network import Gemrec, NodeFeatures
from studypath.models.neural.gemrec.settings import Settings
from studypath.models.neural.gemrec.views import views_of
from studypath.models.neural.learning import array, learn_clicks, tensor
from studypath.models.neural.steps import Validation
from studypath.progress import Progress
from studypath.training.batches import shuffled
from studypath.training.trainer import Schedule, train

_RANDOM_RIVALS, _PART = 64, 2048


class Training(nn.Module):
    def __init__(self, dataset: Dataset, settings: Settings, ordered: bool) -> None:
        super().__init__()
        self.settings, self.histories, self.count = settings, dataset.histories, len(dataset.catalogue)
        self.atlas, nodes = Atlas.of(dataset.catalogue, settings.concepts, ordered)
        self.features, self.network = NodeFeatures(views_of(dataset, nodes), settings), Gemrec(self.count, settings)
        self.schedule = Schedule(settings.epochs, settings.patience, settings.rate, seed=settings.seed)

    def learn_next_steps(self, progress: Progress) -> None:
        """Each batch ranks its own answers and a few random resources: the whole catalogue costs too much."""
        settings, validation = self.settings, Validation.of(self.histories, self.settings.seed)
        steps = NextSteps.of(validation.training)
        chances = steps.weight / steps.weight.sum(dtype=float)
        drawn = min(settings.steps_per_epoch, len(chances))
        expected = min(settings.batch, drawn) * np.bincount(steps.resource, chances, self.count)
        included = -np.expm1(-expected - _RANDOM_RIVALS / self.count)

        def batches(random: np.random.Generator) -> list[tuple[Ints, Ints]]:
            rows = random.choice(len(chances), drawn, p=chances) if drawn else np.zeros(0, int)
            parts = shuffled(drawn, settings.batch, random)
            return [(rows[part], random.integers(self.count, size=_RANDOM_RIVALS)) for part in parts]

        def loss(batch: tuple[Ints, Ints]) -> Tensor:
            rows, rivals = batch
            return self._next_step_loss(steps.before.take(rows), steps.resource[rows], rivals, included)

        def validate() -> float:
            resources = tensor(self.resource_vectors(), self)

            def logits(histories: Histories) -> Floats:
                (learners,) = self.network.encode(self.features, self.atlas.of_learners(histories, settings))
                return array(self.network.logits(learners, resources, np.arange(self.count)))

            return validation.ndcg(logits)

        train(self, batches, loss, validate if len(validation.answer) else None, self.schedule, progress)

    def _next_step_loss(self, before: Histories, answers: Ints, rivals: Ints, included: Floats) -> Tensor:
        candidates = np.union1d(answers, rivals)
        right = candidates.searchsorted(answers)
        graphs = self.atlas.of_learners(before, self.settings), self.atlas.of_resources(candidates, self.settings)
        learners, resources = self.network.encode(self.features, *graphs)
        logits = self.network.logits(learners, resources, candidates)
        if self.settings.loss == "bpr":
            lead = logits.gather(1, tensor(right[:, None], self)) - logits[:, candidates.searchsorted(rivals)]
            ranking = -logsigmoid(lead).mean()
        else:
            # Popular resources are rivals more often, which would count against them.
            ranking = cross_entropy(logits - tensor(np.log(included[candidates]), self), tensor(right, self))
        # Half of the pairs are near, a learner and their next resource, and half are far.
        paired = np.where(np.arange(len(right)) % 2, np.roll(right, 1), right)
        chosen = resources.index_select(0, tensor(paired, self))
        return ranking + self._distance_loss(graphs[0], graphs[1].take(paired), learners - chosen)

    def learn_clicks(self, clicks: Clicks, progress: Progress) -> None:
        penalties: list[Tensor] = []

        def logits(rows: Ints, resources: Ints) -> Tensor:
            ours = self.atlas.of_learners(self.histories.take(rows), self.settings, resources)
            theirs = self.atlas.of_resources(resources, self.settings)
            learners, offered = self.network.encode(self.features, ours, theirs)
            penalties[:] = [self._distance_loss(ours, theirs, learners - offered)]
            return self.network.logits(learners[:, None], offered[:, None], resources[:, None]).flatten()

        learn_clicks(self, logits, clicks, self.schedule, self.settings.batch, progress, penalties.pop)

    def _distance_loss(self, ours: Subgraphs, theirs: Subgraphs, apart: Tensor) -> Tensor:
        """Distances are counted in sizes of a learner's graph, which makes the two losses comparable."""
        exact = edit_distances(ours, theirs) / ours.nodes.shape[1]
        return self.settings.distance_weight * mse_loss(apart.norm(dim=1), tensor(exact, self))

    @torch.no_grad()
    def node_vectors(self) -> Floats:
        nodes = np.arange(len(self.atlas.links))
        return np.concatenate([array(self.features(nodes[part])) for part in slices(len(nodes), _PART)])

    @torch.no_grad()
    def resource_vectors(self) -> Floats:
        resources = np.arange(self.count)
        batches = (self.atlas.of_resources(resources[part], self.settings) for part in slices(self.count, _PART))
        return np.concatenate([array(self.network.encode(self.features, graphs)[0]) for graphs in batches])
