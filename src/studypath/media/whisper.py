"""Finds a Whisper model and converts it, once, to CTranslate2's int8 form.

CTranslate2's own converter loads the model through PyTorch, which is gigabytes to install for one renaming of arrays.
"""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from studypath.errors import StudypathError

DEFAULT_MODEL = "openai/whisper-base"

_WEIGHTS, _CONVERTED = "model.safetensors", "model.bin"
_KEPT = ("tokenizer.json", "preprocessor_config.json")
_SOURCES = ("config.json", "generation_config.json", *_KEPT, _WEIGHTS)


def converted_model(name: str, announce: Callable[[str], None]) -> Path:
    """The folder to load. A model that is already there needs no network."""
    folder = Path(name).expanduser()
    if (folder / _CONVERTED).exists() and (folder / _KEPT[0]).exists():
        return folder
    if local := folder.is_dir():
        if missing := [file for file in _SOURCES if not (folder / file).exists()]:
            raise StudypathError(f"The speech model folder {name} lacks {', '.join(missing)}.")
        identity = f"{folder.resolve()} {(folder / _WEIGHTS).stat().st_mtime_ns}"
    else:
        identity = name
    cache = Path(os.environ.get("STUDYPATH_CACHE") or user_cache_path("studypath")).expanduser()
    target = cache / "speech" / f"{folder.name}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"
    if target.exists():
        return target
    source = folder if local else _download(name, announce)
    announce(f"Converting the speech model {name}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent) as scratch:
            _convert(source, draft := Path(scratch, "model"))
            # Another process may have finished first.
            with suppress(OSError):
                draft.rename(target)
    except OSError as error:
        raise StudypathError(f"Cannot keep the speech model in {cache}: {error}. Set STUDYPATH_CACHE.") from error
    except (KeyError, TypeError, ValueError) as error:
        raise StudypathError(f"The speech model {name} is not a Whisper model in the Hugging Face format.") from error
    return target


def _download(name: str, announce: Callable[[str], None]) -> Path:
    from huggingface_hub import hf_hub_download

    announce(f"Downloading the speech model {name}")
    logging.getLogger(__name__).warning("Downloading the speech model %s from Hugging Face. This happens once.", name)
    try:
        *_, weights = (hf_hub_download(name, file) for file in _SOURCES)
    except Exception as error:  # The hub's client raises its own, its transport's and the system's errors.
        raise StudypathError(
            f"The speech model {name} is not a folder and could not be downloaded ({type(error).__name__}). "
            "Check its name and the network, name a folder that holds a Whisper model, or add captions."
        ) from error
    return Path(weights).parent


def _convert(source: Path, target: Path) -> None:
    from ctranslate2.specs import WhisperSpec
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    shape, generation = (json.loads((source / file).read_bytes()) for file in _SOURCES[:2])
    sizes = (shape[f"{half}_{size}"] for half in ("encoder", "decoder") for size in ("layers", "attention_heads"))
    spec = WhisperSpec(*sizes)
    _fill(spec, {key.removeprefix("model."): array for key, array in load_file(source / _WEIGHTS).items()})
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    numbers = Tokenizer.from_file(str(source / _KEPT[0])).get_vocab()
    times = [f"<|{step / 50:.2f}|>" for step in range(shape["vocab_size"] - len(numbers))]
    spec.register_vocabulary(sorted(numbers, key=numbers.__getitem__) + times)
    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir()
    spec.save(str(target))
    for file in _KEPT:
        shutil.copyfile(source / file, target / file)


def _fill(spec: Any, arrays: dict[str, Any]) -> None:
    def linear(part: Any, *names: str) -> None:
        """Several projections are stacked into one. Keys have no bias."""
        weights = [arrays[f"{name}.weight"] for name in names]
        biases = [arrays.get(f"{name}.bias", np.zeros(len(w), w.dtype)) for name, w in zip(names, weights, strict=True)]
        part.weight, part.bias = np.concatenate(weights), np.concatenate(biases)

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = arrays[f"{name}.weight"], arrays[f"{name}.bias"]

    def attention(part: Any, name: str, *groups: str) -> None:
        norm(part.layer_norm, f"{name}_layer_norm")
        for projection, group in zip(part.linear, (*groups, "out"), strict=True):
            linear(projection, *(f"{name}.{letter}_proj" for letter in group.split()))

    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = arrays["decoder.embed_tokens.weight"]
    for name, half in ("encoder", spec.encoder), ("decoder", spec.decoder):
        half.position_encodings.encodings = arrays[f"{name}.embed_positions.weight"]
        norm(half.layer_norm, f"{name}.layer_norm")
        for number, layer in enumerate(half.layer):
            prefix = f"{name}.layers.{number}"
            attention(layer.self_attention, f"{prefix}.self_attn", "q k v")
            if half is spec.decoder:
                attention(layer.attention, f"{prefix}.encoder_attn", "q", "k v")
            norm(layer.ffn.layer_norm, f"{prefix}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{prefix}.fc1")
            linear(layer.ffn.linear_1, f"{prefix}.fc2")
