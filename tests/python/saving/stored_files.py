"""Saves the kinds of file that exchange.py does not, as a release writes them.

    python stored_files.py FOLDER

Each fixtures/refluid-*-stored.tar.gz is such a folder, which test_stored_files.py loads.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from exchange import CHECKPOINTS, EXE

import paddle
from paddle import fluid
from paddle.fluid import layers
from paddle.fluid.incubate.fleet import collective
from paddle.fluid.incubate.fleet.automatic import fleet_from_environment

TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "café", "中"]
VOCABULARY = {token: index for index, token in enumerate(TOKENS)}
NOTES = ["Crème", "", "中"]
DTYPES = ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64"]
ELEMENTS = np.arange(6).reshape(3, 2)
LENGTHS = [[2, 1], [1, 0, 2]]
X = np.linspace(-1, 1, 32, dtype="float32").reshape(4, 8)
IDS = np.array([[0], [3], [8], [3]])


def training_model():
    """It has what only Refluid stores: op ids, a loop's gradient, and random state."""
    x = fluid.data("x", [None, 8])
    start = layers.dropout(layers.fc(x, 8), 0.5)
    _, end = layers.while_loop(
        lambda step, _: step < 2,
        lambda step, hidden: (step + 1, layers.fc(hidden, 8, act="tanh")),
        [layers.zeros([1], "int32"), start],
    )
    loss = layers.assign(layers.mse_loss(end, x), layers.create_tensor("float32", "loss"))
    return fluid.optimizer.Adam(layers.exponential_decay(0.1, 2, 0.5)), loss


def losses(program):
    return np.ravel([EXE.run(program, {"x": X}, ["loss"])[0] for _ in range(3)])


def text_model():
    text = fluid.data("text", [None], "string")
    ids, _ = layers.faster_tokenizer(text, layers.create_vocab(VOCABULARY, "vocab"))
    return ids


def notes_variable():
    notes = fluid.data("notes", [None], "string")
    notes.persistable = True
    return notes


def tensor_variables():
    create = fluid.default_main_program().global_block().create_var
    rows = fluid.core.VarDesc.VarType.SELECTED_ROWS
    return [
        *(create(name=t, dtype=t, shape=[3, 2], lod_level=2, persistable=True) for t in DTYPES),
        create(name="rows", dtype="float32", type=rows, persistable=True),
    ]


def table_model():
    ids = fluid.data("ids", [None, 1], "int64")
    rows = layers.embedding(ids, [9, 2], is_sparse=True, is_distributed=True, param_attr="table")
    return fluid.optimizer.Adam(0.1), layers.mean(layers.square(layers.fc(rows, 1)))


def save_checkpoints(folder, program):
    for name, (save_checkpoint, _) in CHECKPOINTS.items():
        save_checkpoint(str(folder / name), program)


def save_training(folder):
    optimizer, loss = training_model()
    collective.fleet.init()
    collective.fleet.distributed_optimizer(optimizer).minimize(loss)
    main, startup = fluid.default_main_program(), fluid.default_startup_program()
    EXE.run(startup)
    losses(main)
    save_checkpoints(folder, main)
    collective.fleet.save_check_point(EXE, str(folder / "fleet"), collective.TrainStatus(4))
    (folder / "startup").write_bytes(startup.desc.serialize_to_string())
    np.save(folder / "next_losses.npy", losses(main))


def save_text(folder):
    ids = text_model()
    EXE.run(fluid.default_startup_program())
    main = fluid.default_main_program()
    save_checkpoints(folder, main)
    fluid.io.save_inference_model(str(folder / "inference"), ["text"], [ids], EXE)
    paddle.static.save_inference_model(
        str(folder / "static/model"), [main.global_block().var("text")], [ids], EXE
    )
    notes = notes_variable()
    EXE.run(feed={"notes": NOTES}, fetch_list=[notes])
    fluid.io.save_vars(EXE, str(folder / "strings"), vars=[notes])


def save_tensors(folder):
    scope = fluid.global_scope()
    for dtype in DTYPES:
        tensor = scope.var(dtype).get_tensor()
        tensor.set(ELEMENTS.astype(dtype), EXE.place)
        tensor.set_recursive_sequence_lengths(LENGTHS)
    rows = scope.var("rows").get_selected_rows()
    rows.set_height(10)
    rows.set_rows([7, 0, 7])
    rows.get_tensor().set(ELEMENTS.astype("float32"), EXE.place)
    *dense, sparse = tensor_variables()
    fluid.io.save_vars(EXE, str(folder), vars=[*dense, sparse])
    fluid.io.save_vars(EXE, str(folder), vars=dense, filename="all")


def save_job(folder):
    with tempfile.TemporaryDirectory() as logs:
        launch = "-m", "paddle.distributed.launch_ps", "--worker_num=1", f"--log_dir={logs}"
        subprocess.run([sys.executable, *launch, __file__, folder], check=True)


def take_part_in_job(fleet, folder):
    optimizer, loss = table_model()
    fleet.distributed_optimizer(optimizer).minimize(loss)
    if fleet.is_server():
        fleet.init_server()
        fleet.run_server()
        return
    EXE.run(fluid.default_startup_program())
    main = fluid.default_main_program()
    EXE.run(main, {"ids": IDS})
    save_checkpoints(folder, main)
    np.save(folder / "next_losses.npy", [EXE.run(main, {"ids": IDS}, [loss])[0] for _ in range(3)])
    fleet.stop_worker()


if __name__ == "__main__":
    root = Path(sys.argv[1])
    if paddle.distributed.current_job().is_local:
        for save in save_training, save_text, save_tensors, save_job:
            with (
                fluid.program_guard(fluid.Program(), fluid.Program()),
                fluid.scope_guard(fluid.Scope()),
                fluid.unique_name.guard(),
            ):
                save(root / save.__name__.removeprefix("save_"))
    else:
        take_part_in_job(fleet_from_environment(), root)
