import signal
import subprocess
import sys
from pathlib import Path

import pytest
from slot_support import batches_of, dataset_of, numbered
from waiting import wait_until

from paddle import fluid

# Leaves a grandchild that ignores polite signals and never writes, and notes its id.
LINGER = "(trap '' INT TERM HUP; exec sleep 600) & echo $! >>ids"


def noted_ids(folder):
    return (folder / "ids").read_text().split() if (folder / "ids").exists() else []


def assert_all_end(folder):
    def has_ended(pid):
        try:
            return ") Z " in Path(f"/proc/{pid}/stat").read_text()
        except OSError:
            return True

    assert noted_ids(folder)
    wait_until(lambda: all(map(has_ended, noted_ids(folder))))


@pytest.mark.parametrize(
    ("command", "numbers"),
    [
        ("awk '{print 1, $2 * 10}' | sort -r", [20, 10]),
        ("yes 1 7 | head -n 2", [7, 7]),
        ("(sleep 0.1; echo 1 4) & echo 1 3", [3, 4]),
    ],
)
def test_the_command_filters_each_file(tmp_path, capfd, command, numbers):
    dataset = dataset_of(tmp_path, numbered([1, 2]), numbered([1, 2]), command=command)
    assert batches_of(dataset) == [numbers, numbers]
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("cat; exit 3", 3),
        ("no-such-program", 127),
        ("false | cat", 1),
        ("printf '1 1\\n1'; exit 4", 4),
        ("cat; kill -KILL $$", 137),
    ],
)
@pytest.mark.parametrize("kind", ["QueueDataset", "InMemoryDataset"])
def test_a_failing_command_raises(tmp_path, kind, command, status):
    dataset = dataset_of(tmp_path, numbered(range(5)), kind=kind, command=command)
    with pytest.raises(OSError, match=rf"part 0\.txt through the pipe_command.* status {status}\."):
        batches_of(dataset) if kind == "QueueDataset" else dataset.load_into_memory()


@pytest.mark.parametrize(("line", "fault"), [("1 x", "line 1"), ("1 99", "id 99")])
def test_no_process_outlives_a_failed_pass(exe, tmp_path, monkeypatch, line, fault):
    monkeypatch.chdir(tmp_path)
    ids = fluid.data("n", [None], "int64")
    rows = fluid.embedding(ids, [5, 2])
    exe.run(fluid.default_startup_program())
    texts = f"{line}\n", ""
    dataset = dataset_of(tmp_path, *texts, slots=[ids], batch_size=1, command=f"{LINGER}; cat")
    with pytest.raises(ValueError, match=fault):
        batches_of(dataset, rows.name, thread=2)
    assert_all_end(tmp_path)


@pytest.mark.parametrize(
    ("kind", "sent"),
    [
        ("QueueDataset", signal.SIGINT),
        ("InMemoryDataset", signal.SIGINT),
        ("QueueDataset", signal.SIGKILL),
    ],
)
def test_no_process_outlives_a_stopped_trainer(tmp_path, kind, sent):
    script = f"""
import os, signal
from paddle import fluid
signal.signal(signal.SIGINT, signal.default_int_handler)
os.chdir({str(tmp_path)!r})
dataset = fluid.DatasetFactory().create_dataset({kind!r})
dataset.set_use_var([fluid.data("n", [None], "int64")])
dataset.set_filelist(["/dev/null"] * 2)
dataset.set_thread(2)
dataset.set_pipe_command({LINGER!r})
try:
    getattr(dataset, "load_into_memory", int)()
    fluid.Executor().train_from_dataset(dataset=dataset)
except KeyboardInterrupt:
    print("interrupted")
    input()
"""
    ends = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], text=True, **ends) as trainer:
        try:
            wait_until(lambda: len(noted_ids(tmp_path)) == 2)
            trainer.send_signal(sent)
            assert_all_end(tmp_path)
            said = trainer.communicate("\n", timeout=60)[0]
        finally:
            trainer.kill()
    assert said == ("interrupted\n" if sent == signal.SIGINT else "")
