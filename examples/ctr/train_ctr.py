"""Learns which adverts get clicked. Under launch_ps, the servers share out the embedding table."""

import argparse
import itertools
import random
import shlex
import sys
from pathlib import Path
from typing import Any

import criteo
import numpy as np

from paddle import fluid
from paddle.fluid import layers
from paddle.fluid.incubate.fleet.automatic import fleet_from_environment
from paddle.utils.plot import Ploter


class LossCurve(fluid.executor.FetchHandler):
    """Notes the loss of each step."""

    def __init__(self, loss: fluid.Variable) -> None:
        super().__init__({"loss": loss}, period_secs=0)
        self.curves, self._steps = Ploter("training loss"), itertools.count(1)

    def handler(self, res_dict: dict[str, Any]) -> None:
        self.curves.append("training loss", next(self._steps), res_dict["loss"].item())


def click_odds(counts: fluid.Variable, ids: fluid.Variable, table_rows: int) -> fluid.Variable:
    """A neural factorization machine: dense layers over the ids' vectors and their products."""
    table = fluid.ParamAttr("table", fluid.initializer.Normal(scale=0.01))
    vectors = layers.embedding(
        ids, [table_rows, 8], is_sparse=True, is_distributed=True, param_attr=table
    )
    sums = layers.sequence_pool(vectors, "sum")
    products = (layers.square(sums) - layers.sequence_pool(layers.square(vectors), "sum")) / 2
    hidden = layers.concat([counts, sums, products], axis=1)
    for width in 64, 32:
        hidden = layers.fc(hidden, width, act="relu")
    return layers.fc(hidden, 1)


def load(
    files: list[Path], slots: list[fluid.Variable], options: argparse.Namespace
) -> fluid.InMemoryDataset:
    dataset = fluid.InMemoryDataset()
    dataset.set_use_var(slots)
    dataset.set_filelist(files)
    dataset.set_pipe_command(shlex.join([sys.executable, criteo.__file__, str(options.table_rows)]))
    dataset.set_batch_size(options.batch_size)
    dataset.set_thread(2)
    dataset.load_into_memory()
    return dataset


def train(options: argparse.Namespace) -> None:
    counts = fluid.data("counts", [None, criteo.COUNTS], "float32")
    ids = fluid.data("ids", [None, 1], "int64", lod_level=1)
    clicked = fluid.data("clicked", [None, 1], "int64")
    slots = [counts, ids, clicked]
    fluid.default_startup_program().random_seed = options.seed
    odds = click_odds(counts, ids, options.table_rows)
    chance = layers.sigmoid(odds)
    losses = layers.sigmoid_cross_entropy_with_logits(odds, layers.cast(clicked, "float32"))
    loss = layers.mean(losses)

    # The AUC's histograms have a startup program of their own, so running that empties them.
    program = fluid.default_main_program()
    test_program, reset_auc = program.clone(for_test=True), fluid.Program()
    with fluid.program_guard(test_program, reset_auc):
        auc, _, _ = layers.auc(chance, clicked)
        auc.persistable = True

    # The environment says whether this process is a server, one of several trainers, or alone.
    fleet = fleet_from_environment()
    fleet.distributed_optimizer(fluid.optimizer.Adagrad(0.05)).minimize(loss)
    if fleet.is_server():
        fleet.init_server()
        fleet.run_server()
        return

    exe = fluid.Executor(fluid.CPUPlace())
    exe.run(fleet.startup_program)
    losses_seen = LossCurve(loss)
    plot = options.plot if fleet.is_first_worker() else None
    if plot:
        Ploter().plot(plot)  # What cannot be drawn fails before the training.
    random.seed(options.seed)
    train_set = load(fleet.split_files(options.train), slots, options)
    test_set = load(options.test, slots, options) if fleet.is_first_worker() else None
    for epoch in range(1, options.epochs + 1):
        train_set.local_shuffle()
        exe.train_from_dataset(
            program, train_set, fetch_list=[loss], fetch_info=["loss"], fetch_handler=losses_seen
        )
        if plot:
            losses_seen.curves.plot(plot)
        if test_set:
            exe.run(reset_auc)
            exe.infer_from_dataset(test_program, test_set)
            [area] = np.array(fluid.global_scope().var(auc.name).get_tensor())
            print(f"Epoch {epoch}: test AUC {area:.4f}", flush=True)
    if options.model and fleet.is_first_worker():
        fleet.save_inference_model(exe, options.model, [counts.name, ids.name], [chance])
    fleet.stop_worker()


def files_in(folder: str) -> list[Path]:
    if files := sorted(Path(folder).glob("[!.]*")):
        return files
    raise argparse.ArgumentTypeError(f"{folder} is not a folder with files")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=files_in, help="a folder of files in Criteo's layout")
    parser.add_argument("test", type=files_in, help="another, held out")
    parser.add_argument("--model", help="the folder to save to")
    parser.add_argument(
        "--plot",
        type=Path,
        help="an image to draw the loss into, such as loss.png (needs matplotlib)",
    )
    parser.add_argument("--table-rows", type=int, default=1_000_000)
    parser.add_argument("--batch-size", type=int, default=256, help="of each trainer")
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1)
    train(parser.parse_args())


if __name__ == "__main__":
    main()
