import pytest
import torch

from studypath.errors import StudypathError
from studypath.graph.neural.fusion import Fusion
from studypath.graph.neural.reading import sentence_of, sentence_places
from studypath.graph.neural.text import TextEncoder, Transformer
from studypath.training.trainer import seeded


@pytest.mark.parametrize("present", [(0, 1, 1), (1, 0, 1), (1, 1, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)])
def test_fusion_depends_on_exactly_the_modalities_that_are_present(present):
    with seeded(0):
        fusion, views = Fusion(16), torch.randn(1, 3, 16, requires_grad=True)
    fused = fusion(views, torch.tensor([present], dtype=torch.bool))
    fused[0, 0].backward()
    assert fused.isfinite().all() and views.grad.isfinite().all()
    assert tuple(views.grad[0].any(1).tolist()) == present


def test_sentences_end_at_stops_and_lines_and_are_cut_when_they_run_on():
    text = "Use 3.5 k-means. Why?\nA title\n二叉树。好\n" + "and " * 60
    sentences = [sentence_of(text[begin:end]).terms for begin, end in sentence_places(text)]
    assert sentences[:5] == [
        ["use", "3", ".", "5", "k-means", "."],
        ["why", "?"],
        ["a", "title"],
        [*"二叉树。"],
        ["好"],
    ]
    assert [len(terms) for terms in sentences[5:]] == [48, 12]


def test_a_word_takes_its_first_token_even_when_the_tokenizer_drops_or_truncates_text(transformer):
    sentences = [sentence_of(text) for text in ("abc 二叉 de", "\u200b", "abcdefghij " * 40)]
    vectors = transformer(sentences)
    states = transformer.model(**transformer.tokenizer("abc 二叉 de", return_tensors="pt")).last_hidden_state[0]
    assert torch.allclose(vectors[0], states[[1, 4, 5, 6]], atol=0.05)
    assert [len(words) for words in vectors] == [4, 1, 40]


def test_only_the_top_layers_are_tuned(encoder):
    tuned = [name for name, weights in Transformer(encoder, tuned=1).named_parameters() if weights.requires_grad]
    assert tuned and all(".layer.1." in name for name in tuned)


def test_word_counts_tell_apart_what_the_transformer_does_not(transformer):
    sentences = [sentence_of(text) for text in ("heap", "hash", "heap", "hash")]
    for sentence in sentences:
        sentence.vectors = torch.zeros(1, transformer.width)
    vectors = TextEncoder(transformer, sentences, 16)(sentences)[1]
    assert torch.allclose(vectors[0], vectors[2]) and not torch.allclose(vectors[0], vectors[1])


def test_a_folder_without_a_model_is_refused_clearly(tmp_path):
    with pytest.raises(StudypathError, match="could not be loaded"):
        Transformer(str(tmp_path))
