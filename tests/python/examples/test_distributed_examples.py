"""Each example's one body: alone, on 2 servers and 2 trainers, and as 2 collective trainers."""

import gzip
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from test_transformer import SMALL, run_training, task  # noqa: F401

from batches import feed_for, share_of
from paddle import fluid

pytestmark = pytest.mark.cpu_only  # --place does not reach other processes.

EXAMPLES = Path(__file__).parents[3] / "examples"
LAUNCHERS = {
    "servers": ["-m", "paddle.distributed.launch_ps"],
    "collective": ["-m", "paddle.distributed.launch", "--nproc_per_node=2"],
}


def run_example(folder, script, *arguments, job=None):
    """What the script, or its first worker, prints."""
    launcher = [*LAUNCHERS[job], f"--log_dir={folder / job}"] if job else []
    result = subprocess.run(
        [sys.executable, *launcher, EXAMPLES / script, *arguments],
        env=os.environ | {"FLAGS_paddle_num_threads": "1"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return (folder / job / "workerlog.0").read_text() if job else result.stdout


def curves_in(plot):
    """The legend has only those with points."""
    return re.findall(r"<!-- (\w+ loss) -->", plot.read_text())


def numbers_after(label, output):
    return [float(number) for number in re.findall(rf"{label} ([\d.]+)", output)]


@pytest.mark.parametrize("job", LAUNCHERS)
def test_the_transformer_learns_as_it_does_alone(task, tmp_path, capsys, job):  # noqa: F811
    """The job takes over from a local run, and hands back to one."""
    corpora, options = (task.test, task.test), ["--dropout=0", "--batch-tokens=48"]
    run_training(tmp_path / "alone", *corpora, *options, "--epochs=7")
    alone = numbers_after("validation loss", capsys.readouterr().out)
    assert alone[5] < 0.8 * alone[0]

    folder = tmp_path / "shared"
    run_training(folder, *corpora, *options, "--epochs=1")
    arguments = [folder, *corpora, *SMALL, *options, "--epochs=6", f"--plot={tmp_path}/loss.svg"]
    print(run_example(tmp_path, "transformer/train.py", *arguments, job=job))
    assert curves_in(tmp_path / "loss.svg") == ["training loss", "validation loss"]
    run_training(folder, *corpora, *options, "--epochs=7")
    assert numbers_after("validation loss", capsys.readouterr().out) == pytest.approx(
        alone, abs=2e-3
    )


def test_a_worker_without_a_row_has_no_weight():
    feed = feed_for([([5], [5, 6, 7]), ([6], [8])])
    shares = [share_of(feed, index, 3) for index in range(3)]
    assert [share["source"].tolist() for share in shares] == [[[5]], [[6]], [[5]]]
    assert [share["weight"].item() for share in shares] == [3 * 3 / 4, 3 * 1 / 4, 0]


def test_a_click_is_the_same_with_spaces_and_needs_finite_counts():
    criteo = runpy.run_path(EXAMPLES / "ctr/criteo.py")["Criteo"](1000)
    row = "\t".join(["1", *["3.0"] * 13, *["ab"] * 26])
    assert criteo.generate_sample(row.replace("\t", " \t "))() == criteo.generate_sample(row)()
    with pytest.raises(ValueError, match="finite counts"):
        criteo.generate_sample(row.replace("3.0", "NaN", 1))


def test_clicks_are_learned_alone_and_on_servers(exe, tmp_path):
    run_example(tmp_path, "ctr/make_clicks.py", tmp_path, "--rows=2000")
    arguments = [tmp_path / "train", tmp_path / "test", "--table-rows=5003", "--epochs=2"]
    alone = run_example(tmp_path, "ctr/train_ctr.py", *arguments, "--batch-size=200")
    arguments += [
        "--batch-size=100",
        f"--model={tmp_path / 'model'}",
        f"--plot={tmp_path}/loss.svg",
    ]
    served = run_example(tmp_path, "ctr/train_ctr.py", *arguments, job="servers")
    area = numbers_after("AUC", served)[-1]
    assert area > 0.75
    assert curves_in(tmp_path / "loss.svg") == ["training loss"]
    assert area == pytest.approx(numbers_after("AUC", alone)[-1], abs=0.02)

    # The saved model has the whole table, and needs no server.
    program, names, [chance] = fluid.io.load_inference_model(tmp_path / "model", exe)
    slots = [program.global_block().var(name) for name in names]
    with fluid.program_guard(program):
        slots.append(fluid.data("clicked", [None, 1], "int64"))
        saved_area, _, _ = fluid.layers.auc(chance, slots[-1])
    exe.run(fluid.default_startup_program())
    dataset = fluid.QueueDataset()
    dataset.set_use_var(slots)
    dataset.set_filelist([tmp_path / "test" / "0.tsv"])
    dataset.set_pipe_command(shlex.join([sys.executable, str(EXAMPLES / "ctr/criteo.py"), "5003"]))
    saved_area.persistable = True
    exe.infer_from_dataset(program, dataset)
    saved = np.array(fluid.global_scope().var(saved_area.name).get_tensor())
    assert saved == pytest.approx(area, abs=1e-4)


@pytest.mark.parametrize("job", LAUNCHERS)
def test_lenet_learns_in_a_job(tmp_path, job):
    """The class of a made-up image is the height of its bright band."""
    for part, count in ("train", 1001), ("t10k", 50):
        labels = np.arange(count, dtype=np.uint8) % 10
        images = (np.arange(28 * 28) // 78 == labels[:, None]).astype(np.uint8) * 255
        for name, header, array in ("images-idx3", 16, images), ("labels-idx1", 8, labels):
            path = tmp_path / f"{part}-{name}-ubyte.gz"
            path.write_bytes(gzip.compress(bytes(header) + array.tobytes()))
    arguments = [f"--data={tmp_path}", "--epochs=4", f"--plot={tmp_path}/loss.svg"]
    output = run_example(tmp_path, "lenet.py", *arguments, job=job)
    assert curves_in(tmp_path / "loss.svg") == ["training loss", "test loss"]
    assert numbers_after("Test accuracy:", output)[-1] == 100
    assert "The saved model predicts" in output
