"""Fine-tunes a pretrained BERT to classify sentences, and saves a model that takes raw text."""

import argparse
import itertools
import math
import sys
import time
from pathlib import Path

from tqdm import tqdm

import adamw
from labelled_text import Example, batches, read_examples
from paddle import fluid
from paddle.fluid import layers
from paddle.utils.plot import Ploter
from pretrained import Pretrained


class Classifier:
    """The programs that train and run a classifier, whose state is in the global scope."""

    def __init__(self, classes: int, steps: int, options: argparse.Namespace) -> None:
        pretrained = Pretrained(options.model)
        self.program, startup = fluid.Program(), fluid.Program()
        self.program.random_seed = startup.random_seed = options.seed
        with fluid.program_guard(self.program, startup), fluid.unique_name.guard():
            text = fluid.data("text", [None], "string")
            label = fluid.data("label", [None, 1], "int64")
            ids, segments = pretrained.tokenize(text, options.max_length)
            logits = pretrained.bert.classify(ids, segments, classes)
            self._probabilities = layers.softmax(logits)
            self._loss = layers.mean(layers.softmax_with_cross_entropy(logits, label))
            self.test_program = self.program.clone(for_test=True)
            rate = adamw.warm_then_decay(options.peak_rate, steps, int(options.warmup * steps))
            adamw.minimize(self._loss, rate, options.weight_decay)
        self._executor = fluid.Executor(fluid.CPUPlace())
        self._executor.run(startup)
        pretrained.load_weights(self.program)
        self.curves, self._steps = Ploter("training loss"), itertools.count(1)

    def train_epoch(self, examples: list[Example], batch_size: int, seed: list[int]) -> float:
        """The mean loss."""
        total = 0.0
        feeds = batches(examples, batch_size, seed)
        for feed in (progress := tqdm(feeds, unit="step", leave=False, disable=None)):
            [loss] = self._executor.run(self.program, feed, [self._loss])
            total += loss.item() * len(feed["text"])
            progress.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
            self.curves.append("training loss", next(self._steps), loss.item())
        return total / len(examples)

    def accuracy(self, examples: list[Example], batch_size: int) -> float:
        right = 0
        for feed in batches(examples, batch_size, [0]):
            [probabilities] = self._executor.run(self.test_program, feed, [self._probabilities])
            right += int((probabilities.argmax(1) == feed["label"].ravel()).sum())
        return right / len(examples)

    def export(self, folder: Path) -> None:
        fluid.io.save_inference_model(
            folder, ["text"], [self._probabilities], self._executor, self.test_program
        )


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the best epoch's model goes")
    parser.add_argument("examples", type=Path, help="lines of a class's number and a text")
    parser.add_argument("validation", type=Path, help="more such lines, held out")
    parser.add_argument(
        "--plot",
        type=Path,
        help="an image to draw the loss into, such as loss.png (needs matplotlib)",
    )
    for name, default, meaning in [
        ("--model", "sentence-transformers/all-MiniLM-L6-v2", "a Hugging Face name, or a folder"),
        ("--epochs", 3, "passes over the examples"),
        ("--batch-size", 32, "sentences in a step"),
        ("--max-length", 128, "tokens, after which a text is cut"),
        ("--peak-rate", 1e-4, "the learning rate after the warm-up"),
        ("--warmup", 0.1, "the share of the steps in which the rate rises"),
        ("--weight-decay", 0.01, "times the rate, the share that matrices lose in a step"),
        ("--seed", 1, "of the classifier's weights, dropout and batches"),
    ]:
        parser.add_argument(
            name, type=type(default), default=default, help=f"{meaning} ({default})"
        )
    options = parser.parse_args(arguments)
    for name in "epochs", "batch_size", "max_length", "peak_rate", "seed":
        if not vars(options)[name] > 0:
            parser.error(f"--{name.replace('_', '-')} must be positive, not {vars(options)[name]}")
    if not (0 <= options.warmup < 1 and 0 <= options.weight_decay < 1):
        parser.error("--warmup and --weight-decay must be from 0 to below 1")
    return options


def main(arguments: list[str] | None = None) -> None:
    options = parse(arguments)
    start = time.perf_counter()
    examples, held_out = read_examples(options.examples), read_examples(options.validation)
    options.folder.mkdir(parents=True, exist_ok=True)
    if options.plot:
        Ploter().plot(options.plot)  # What cannot be drawn fails before the training.
    classes = max(example.label for example in examples + held_out) + 1
    steps = options.epochs * math.ceil(len(examples) / options.batch_size)
    classifier = Classifier(classes, steps, options)
    best = -1.0
    for epoch in range(1, options.epochs + 1):
        loss = classifier.train_epoch(examples, options.batch_size, [options.seed, epoch])
        accuracy = classifier.accuracy(held_out, options.batch_size)
        if accuracy > best:
            best = accuracy
            classifier.export(options.folder)
        if options.plot:
            classifier.curves.plot(options.plot)
        print(
            f"Epoch {epoch}: loss {loss:.3f}, validation accuracy {accuracy:.1%}, "
            f"after {time.perf_counter() - start:.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(str(error))
