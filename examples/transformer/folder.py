"""The files of one model."""

import json
from dataclasses import asdict
from pathlib import Path

from model import Transformer
from paddle import fluid
from vocabulary import Vocabulary


class ModelFolder:
    def __init__(self, path: str) -> None:
        self.checkpoint = Path(path, "checkpoint")
        self._settings = Path(path, "settings.json")
        self._vocabularies = Path(path, "source.vocab"), Path(path, "target.vocab")

    def exists(self) -> bool:
        return self._settings.exists()

    def create(
        self, model: Transformer, vocabularies: list[Vocabulary], program: fluid.Program
    ) -> None:
        """The settings come last, so a folder that has them is complete."""
        fluid.save(program, self.checkpoint)
        for vocabulary, path in zip(vocabularies, self._vocabularies):
            vocabulary.save(path)
        draft = self._settings.with_suffix(".tmp")  # Other workers may be looking.
        draft.write_text(json.dumps(asdict(model), indent=2))
        draft.replace(self._settings)

    def model(self) -> Transformer:
        return Transformer(**json.loads(self._settings.read_bytes()))

    def vocabularies(self) -> list[Vocabulary]:
        return [Vocabulary.load(path) for path in self._vocabularies]
