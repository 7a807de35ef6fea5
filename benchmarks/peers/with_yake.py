"""YAKE's key phrases."""

from yake import KeywordExtractor

from benchmarks.peers.phrases import report


def rank(texts, **settings):
    extractor = KeywordExtractor(lan="en", top=20, **settings)
    return [[phrase for phrase, _ in extractor.extract_keywords(text)] for text in texts]


if __name__ == "__main__":
    report(rank)
