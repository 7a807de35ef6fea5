from studypath.models.neural.base import NeuralScorer


class GemrecScorer(NeuralScorer):
    name = "gemrec"
