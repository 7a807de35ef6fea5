"""KeyBERT's key phrases, and those of scikit-learn's TF-IDF, which its environment holds."""

import json
import sys

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfVectorizer

from benchmarks.peers.phrases import report

_WORD = r"\w+(?:[-']\w+)*|[^\w\s]"


def analyser(shortest, longest):
    """N-grams that cross no stop word or punctuation. scikit-learn's own do, and can then match no key phrase."""
    ngrams = CountVectorizer(token_pattern=_WORD, ngram_range=(shortest, longest)).build_analyzer()
    return lambda text: [
        ngram
        for ngram in ngrams(text)
        if all(len(word) > 1 and word not in ENGLISH_STOP_WORDS for word in ngram.split())
    ]


def tf_idf(texts, shortest, longest):
    vectorizer = TfidfVectorizer(analyzer=analyser(shortest, longest))
    rows, names = vectorizer.fit_transform(texts), vectorizer.get_feature_names_out()
    return [names[row.indices[(-row.data).argsort(kind="stable")[:20]]].tolist() for row in rows]


def main():
    if json.loads(sys.argv[2])[0]["method"] == "TF-IDF":
        return report(lambda texts, method, **lengths: tf_idf(texts, **lengths))
    from keybert import KeyBERT

    model = KeyBERT("sentence-transformers/all-MiniLM-L6-v2")

    def rank(texts, method, shortest, longest):
        found = model.extract_keywords(
            texts, vectorizer=CountVectorizer(analyzer=analyser(shortest, longest)), top_n=20
        )
        return [[phrase for phrase, _ in phrases] for phrases in found]

    return report(rank)


if __name__ == "__main__":
    main()
