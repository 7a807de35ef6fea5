from studypath.models.neural.base import NeuralScorer


class DecayScorer(NeuralScorer):
    name = "decay"
