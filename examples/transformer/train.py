"""Trains a Transformer to translate. Run it again to resume from the folder's checkpoint.

Under paddle.distributed.launch or launch_ps, the workers share out the rows of each batch.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from tqdm import tqdm

from batches import Feed, Pair, share_of, token_batches
from command_line import positive, run
from corpus import Words, read_corpus
from folder import ModelFolder
from model import Transformer
from paddle import fluid
from paddle.fluid import layers
from paddle.fluid.incubate.fleet.automatic import fleet_from_environment
from paddle.utils.plot import Ploter
from vocabulary import Vocabulary


class Trainer:
    """The programs that train and validate a model, whose state is in the global scope."""

    def __init__(self, model: Transformer, options: argparse.Namespace) -> None:
        self.fleet = fleet_from_environment()
        self.program, startup = fluid.Program(), fluid.Program()
        self.program.random_seed = startup.random_seed = options.seed
        with fluid.program_guard(self.program, startup), fluid.unique_name.guard():
            loss, tokens = model.loss(options.label_smoothing)
            self.test_program = self.program.clone(for_test=True)
            factor = options.peak_rate * (model.width * options.warmup) ** 0.5
            rate = layers.noam_decay(model.width, options.warmup, factor)
            self._steps = layers.autoincreased_step_counter("steps")
            adam = fluid.optimizer.Adam(rate, beta2=0.98, epsilon=1e-9)
            self.fleet.distributed_optimizer(adam).minimize(loss * fluid.data("weight", [1]))
        self._fetches = [loss, tokens]
        self._curves = Ploter("training loss", "validation loss")
        self._executor = fluid.Executor(fluid.CPUPlace())
        if self.fleet.is_worker():
            self._executor.run(startup)

    def steps(self) -> int:
        """How many batches it has learned from. A checkpoint holds this too."""
        return int(np.array(fluid.global_scope().var(self._steps.name).get_tensor())[0])

    def run(self, program: fluid.Program, batches: list[Feed]) -> tuple[float, int]:
        """The mean loss of the batches' target tokens, and their number."""
        total, count = 0.0, 0
        for feed in (progress := tqdm(batches, unit="step", leave=False, disable=None)):
            [loss], [tokens] = self._executor.run(program, feed, self._fetches)
            total += float(loss * tokens)
            count += int(tokens)
            if program is self.program:
                self._curves.append("training loss", self.steps(), float(loss))
            progress.set_postfix(loss=f"{total / count:.3f}", refresh=False)
        return total / count, count

    def fit(self, pairs: list[Pair], held_out: list[Pair], options: argparse.Namespace) -> None:
        """After each epoch, the first worker validates and saves."""
        worker, workers = self.fleet.worker_index(), self.fleet.worker_num()
        if options.plot and worker == 0:
            Ploter().plot(options.plot)  # What cannot be drawn fails before the training.
        validation = token_batches(held_out, options.batch_tokens)
        epoch_steps = len(token_batches(pairs, options.batch_tokens))
        while (steps := self.steps()) < options.epochs * epoch_steps:
            epoch, done = divmod(steps, epoch_steps)
            batches = token_batches(pairs, options.batch_tokens, [options.seed, epoch])
            shares = [share_of(feed, worker, workers) for feed in batches[done:]]
            start = time.perf_counter()
            loss, tokens = self.run(self.program, shares)
            if worker > 0:
                continue
            speed = tokens / (time.perf_counter() - start)
            validation_loss, _ = self.run(self.test_program, validation)
            fluid.save(self.program, options.folder.checkpoint)
            self._curves.append("validation loss", self.steps(), validation_loss)
            if options.plot:
                self._curves.plot(options.plot)
            print(
                f"Epoch {epoch + 1}: loss {loss:.3f}, validation loss {validation_loss:.3f}, "
                f"{speed:,.0f} target tokens/s",
                flush=True,
            )


def choose_vocabularies(rows: list[list[Words]], options: argparse.Namespace) -> list[Vocabulary]:
    folder: ModelFolder = options.folder
    if folder.exists():
        return folder.vocabularies()
    if options.vocabularies:
        return [Vocabulary.load(path) for path in options.vocabularies]
    return [Vocabulary.count(sentences, options.min_count) for sentences in zip(*rows)]


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=ModelFolder, help="where the model is kept")
    add("corpus", type=Path, help="lines of a source, a tab and a target")
    add("validation", type=Path, help="more such lines, held out")
    add("--vocabularies", type=Path, nargs=2, metavar="FILE", help="the source's and the target's")
    add(
        "--plot",
        type=Path,
        help="an image to draw the loss into, such as loss.png (needs matplotlib)",
    )
    add("--min-count", type=positive, default=3, help="without those, rarer words are unknown")
    add("--depth", type=positive, default=3, help="layers in the encoder, and in the decoder")
    add("--width", type=positive, default=256, help="of the state of each position")
    add("--heads", type=positive, default=4, help="of each attention layer")
    add("--inner-width", type=positive, default=512, help="of the feed-forward layers")
    add("--dropout", type=float, default=0.1, help="of embeddings, attention and residuals")
    add("--label-smoothing", type=float, default=0.1, help="the share spread over all words")
    add("--epochs", type=positive, default=6, help="in all, those of earlier runs included")
    add("--batch-tokens", type=positive, default=1024, help="on each side, padding included")
    add("--peak-rate", type=float, default=0.001, help="the learning rate after the warm-up")
    add("--warmup", type=positive, default=400, help="in steps")
    add("--seed", type=positive, default=1, help="of the weights, dropout and batches")
    options = parser.parse_args(arguments)
    if not (0 <= options.dropout < 1 and 0 <= options.label_smoothing < 1):
        parser.error("--dropout and --label-smoothing must be from 0 to below 1")
    if not options.peak_rate > 0:
        parser.error(f"--peak-rate must be positive, not {options.peak_rate}")
    return options


def main(arguments: list[str] | None = None) -> None:
    options = parse(arguments)
    corpora = read_corpus(options.corpus), read_corpus(options.validation)
    vocabularies = source, target = choose_vocabularies(corpora[0], options)
    pairs, held_out = ([(source.encode(s), target.encode(t)) for s, t in rows] for rows in corpora)
    sizes = options.depth, options.width, options.heads, options.inner_width
    model = Transformer(len(source), len(target), *sizes, options.dropout)
    folder = options.folder
    resumes = folder.exists()
    if resumes and folder.model() != model:
        raise ValueError(f"The folder holds {folder.model()}, but the options make {model}.")

    trainer = Trainer(model, options)
    if trainer.fleet.is_server():
        trainer.fleet.init_server()
        trainer.fleet.run_server()
        return
    if resumes:
        fluid.load(trainer.program, folder.checkpoint)
        print(f"Resuming after step {trainer.steps()}.")
    elif trainer.fleet.is_first_worker():
        folder.create(model, vocabularies, trainer.program)
    trainer.fit(pairs, held_out, options)
    trainer.fleet.stop_worker()


if __name__ == "__main__":
    run(main)
