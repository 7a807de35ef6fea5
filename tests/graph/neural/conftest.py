import string

import pytest

from studypath.graph.neural.text import Transformer
from studypath.training.trainer import seeded


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a tiny, untrained BERT that reads letter by letter."""
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_lowercase, *".二叉树"]
    pieces += [f"##{letter}" for letter in string.ascii_lowercase]
    BertTokenizer({piece: number for number, piece in enumerate(pieces)}).save_pretrained(folder)
    with seeded(0):
        model = BertModel(BertConfig(
            vocab_size=len(pieces), hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=32
        ))  # fmt: skip
    model.embeddings.position_embeddings.weight.data *= 0.1
    model.save_pretrained(folder)
    return str(folder)


@pytest.fixture
def transformer(encoder):
    return Transformer(encoder)
