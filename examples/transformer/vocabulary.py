"""Numbers the words of one language."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from corpus import Words, numbered_lines

MARKS = ["<s>", "<e>", "<unk>"]
START, END, UNKNOWN = range(len(MARKS))
PADDING = START  # No source or label holds it otherwise.


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        """The marks come first, and then the other `words`."""
        self.words = MARKS + [word for word in words if word not in MARKS]
        self._ids = {word: id for id, word in enumerate(self.words) if id > UNKNOWN}

    @classmethod
    def count(cls, sentences: Iterable[Words], min_count: int) -> "Vocabulary":
        """The words that occur at least `min_count` times, the most frequent first."""
        counts = Counter(word for sentence in sentences for word in sentence)
        return cls(word for word, count in counts.most_common() if count >= min_count)

    @classmethod
    def load(cls, path: Path) -> "Vocabulary":
        """Reads one word from each line."""
        lines: dict[str, int] = {}
        for number, line in numbered_lines(path):
            word, *more = line.split()
            if more:
                raise ValueError(f"{path}:{number}: expected one word, but the row is {line!r}.")
            if word in lines:
                raise ValueError(f"{path}:{number}: {word!r} is on line {lines[word]} already.")
            lines[word] = number
        if not lines:
            raise ValueError(f"{path} has no words.")
        return cls(lines)

    def save(self, path: Path) -> None:
        path.write_text("".join(f"{word}\n" for word in self.words), "utf-8")

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, sentence: Words) -> list[int]:
        return [*(self._ids.get(word, UNKNOWN) for word in sentence), END]

    def decode(self, ids: Iterable[int]) -> Words:
        return [self.words[id] for id in ids if id not in (START, END)]
