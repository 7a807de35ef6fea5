from studypath.models.neural.base import NeuralScorer


class UpdsrScorer(NeuralScorer):
    name = "updsr"
