from studypath.models.neural.base import NeuralScorer


class KgcnScorer(NeuralScorer):
    name = "kgcn"
