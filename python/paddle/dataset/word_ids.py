"""The vocabularies of text data sets."""

from typing import Any

__all__ = ["WordIds"]


class WordIds(dict[str | bytes, int]):
    """Ids by word. Words are stored as bytes, as in Fluid, but a str finds them too."""

    def __missing__(self, word: Any) -> int:
        if (index := super().get(_other_spelling(word))) is None:
            raise KeyError(word)
        return index

    def __contains__(self, word: object) -> bool:
        return self.get(word) is not None

    def get(self, word: Any, default: Any = None) -> Any:
        try:
            return self[word]
        except KeyError:
            return default


def _other_spelling(word: Any) -> Any:
    if isinstance(word, bytes):
        return word.decode(errors="surrogateescape")
    return word.encode(errors="surrogateescape") if isinstance(word, str) else word
