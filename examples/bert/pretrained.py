"""A BERT in Hugging Face's files, from their hub or from a folder."""

import json
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError
from safetensors import SafetensorError
from safetensors.numpy import load_file

from encoder import Bert
from paddle import fluid
from paddle.fluid import Variable, layers

# The settings that other models have other values of.
SUPPORTED: dict[str, list[object]] = {
    "model_type": ["bert"],
    "hidden_act": ["gelu", "relu"],
    "position_embedding_type": ["absolute"],
    "is_decoder": [False],
    "do_basic_tokenize": [True],
    "tokenize_chinese_chars": [True],
}


class Pretrained:
    """`source` is a folder, or else a name such as google-bert/bert-base-uncased."""

    def __init__(self, source: str) -> None:
        self.source = source
        config = self._settings(path := self._require("config.json"))
        given = {}
        for field in fields(Bert):
            value = field.default if config.get(field.name) is None else config[field.name]
            if value is MISSING:
                raise ValueError(f"{path} lacks {field.name}.")
            if type(value) is not field.type and (type(value), field.type) != (int, float):
                raise ValueError(f"{path} has {field.name} {value!r}, which is of the wrong type.")
            given[field.name] = value
        self.bert = Bert(**given)

    def tokenize(self, text: Variable, max_length: int) -> tuple[Variable, ...]:
        """The ids and segments that the model was trained on."""
        if max_length > self.bert.max_position_embeddings:
            raise ValueError(
                f"{self.source} has {self.bert.max_position_embeddings} positions, so it cannot "
                f"take {max_length} tokens."
            )
        settings = self._settings(path) if (path := self._find("tokenizer_config.json")) else {}
        lower_case, strip_accents = (
            settings.get("do_lower_case", True),
            settings.get("strip_accents"),
        )
        vocabulary = (
            self._find("vocab.txt") or read_json(self._require("tokenizer.json"))["model"]["vocab"]
        )
        return layers.faster_tokenizer(
            text,
            layers.create_vocab(vocabulary, "vocab"),
            do_lower_case=lower_case,
            strip_accents=lower_case if strip_accents is None else strip_accents,
            max_seq_len=max_length,
        )

    def load_weights(self, program: fluid.Program) -> None:
        """Sets the encoder's parameters in the global scope, and the pooler's if they are saved."""
        path = self._require("model.safetensors")
        try:
            saved = {modern_name(name): array for name, array in load_file(path).items()}
        except (SafetensorError, TypeError) as error:
            raise ValueError(f"Cannot read {path}: {error}") from None
        state = {}
        for name in (parameter.name for parameter in program.all_parameters()):
            if name.startswith(("embeddings.", "encoder.")) and name not in saved:
                raise ValueError(f"{path} lacks {name}.")
            if name in saved and not name.startswith("classifier."):
                # PyTorch keeps a linear layer as [outputs, inputs].
                array = saved[name] if name.startswith("embeddings.") else saved[name].T
                state[name] = array.astype(np.float32, copy=False)
        fluid.set_program_state(program, state)

    def _settings(self, path: Path) -> dict[str, Any]:
        settings: dict[str, Any] = read_json(path)
        for name, choices in SUPPORTED.items():
            if settings.get(name, choices[0]) not in choices:
                raise ValueError(
                    f"{path} has {name} {settings[name]!r}, which is not in {choices}."
                )
        return settings

    def _find(self, name: str) -> Path | None:
        if Path(self.source).is_dir():
            return path if (path := Path(self.source, name)).exists() else None
        try:
            return Path(hf_hub_download(self.source, name))
        except EntryNotFoundError:
            return None

    def _require(self, name: str) -> Path:
        if (path := self._find(name)) is None:
            raise FileNotFoundError(f"Found no {name} for {self.source}.")
        return path


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is not JSON: {error}") from None


def modern_name(name: str) -> str:
    """A model with a head puts `bert.` in front, and old files name their norms as TensorFlow."""
    return name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")
