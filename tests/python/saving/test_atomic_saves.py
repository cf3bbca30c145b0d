"""A save that fails or is killed at any file operation leaves the old checkpoint or the new."""

import enum
import errno
import itertools
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from saving_support import contents, tensor, variable

import paddle
from paddle import fluid
from paddle.fluid.incubate.fleet.collective import TrainStatus, fleet

NAMES = ["a", "layer/b", "c"]
USERS_FILES = {"notes.txt": b"mine", "layer/plot.png": b"mine too"}
FILE_OPERATIONS = {"open", "mkdir", "rename", "replace", "unlink", "rmdir", "write", "flush"}
FILE_OPERATIONS |= {"write_record"}

FORMATS = {
    "folder": (
        lambda path: fluid.io.save_persistables(None, path),
        lambda path: fluid.io.load_persistables(None, path),
    ),
    "combined": (
        lambda path: fluid.io.save_persistables(None, path, filename="all"),
        lambda path: fluid.io.load_persistables(None, path, filename="all"),
    ),
    "pickles": (
        lambda path: fluid.save(fluid.default_main_program(), path / "model"),
        lambda path: fluid.load(fluid.default_main_program(), path / "model"),
    ),
    "inference": (
        lambda path: fluid.io.save_inference_model(path, [], NAMES, None),
        lambda path: fluid.io.load_inference_model(path, None),
    ),
    "inference in one file": (
        lambda path: fluid.io.save_inference_model(path, [], NAMES, None, None, None, "all"),
        lambda path: fluid.io.load_inference_model(path, None, None, "all"),
    ),
    "static": (
        lambda path: paddle.static.save_inference_model(path / "model", [], NAMES, None),
        lambda path: paddle.static.load_inference_model(path / "model", None),
    ),
    "params": (
        lambda path: fluid.io.save_params(None, path),
        lambda path: fluid.io.load_params(None, path),
    ),
    "vars in one file": (
        lambda path: fluid.io.save_vars(None, path, filename="all"),
        lambda path: fluid.io.load_vars(None, path, filename="all"),
    ),
}


@pytest.fixture(autouse=True)
def quick_sync(monkeypatch):
    """Syncing is slow, and shows only after a power cut. Its stand-in is a point of failure too."""
    monkeypatch.setattr(os, "fsync", os.isatty)


def set_generation(number, size=2):
    for name in NAMES:
        tensor(name).set(np.full(size, number, "float32"))
    tensor(fluid.core.RANDOM_STATE).set(np.int64([1, number]))


def loaded_generation(load, folder):
    load(folder)
    (number,) = {int(value) for name in NAMES for value in np.array(tensor(name))}
    return number


# The later formats differ from the first four only in which files they write.
@pytest.fixture(
    params=[pytest.param(f, marks=[pytest.mark.slow] * (i >= 4)) for i, f in enumerate(FORMATS)]
)
def checkpoint(request, tmp_path):
    """A format's save and load, and a folder with generation 1 and files of the user's."""
    for name in NAMES:
        if name == NAMES[0] or request.param == "params":
            fluid.default_main_program().global_block().create_parameter([2], "float32", name=name)
        else:
            variable(name, np.float32([0, 0]), shape=[-1])
    save, load = FORMATS[request.param]
    folder = tmp_path / "checkpoint"
    (folder / "layer").mkdir(parents=True)
    for name, data in USERS_FILES.items():
        (folder / name).write_bytes(data)
    set_generation(1)
    save(folder)
    return save, load, folder


class Ending(enum.IntEnum):
    BEFORE_THE_FAULT = 10
    DESPITE_THE_FAULT = 11  # Such as making a folder that exists already.
    RAISED = 12
    KILLED = -signal.SIGKILL
    CUT_OFF = -signal.SIGXFSZ


def interrupted(action, step, fault):
    """Runs `action` in a child, with `fault` at file operation `step`. Returns how it ended."""
    if pid := os.fork():
        return Ending(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    count = 0

    def watch(frame, event, function):
        nonlocal count
        if event == "c_call" and (function.__name__ in FILE_OPERATIONS or function is os.fsync):
            count += 1
            if count == step:
                fault()

    code = 1
    try:
        sys.setprofile(watch)
        action()
        code = Ending.BEFORE_THE_FAULT if count < step else Ending.DESPITE_THE_FAULT
    except OSError:
        code = Ending.RAISED
    finally:
        os._exit(code)


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def visible(folder):
    """The checkpoint's weights and state, as a tool that knows nothing of staging sees them."""
    files = contents(folder).items()
    return {item for item in files if not re.search(r"^\.|__model__|pdmodel", item[0])}


@pytest.mark.parametrize("fault", [kill, fill_disk])
def test_fault_at_every_file_operation(checkpoint, fault, tmp_path):
    save, load, original = checkpoint
    set_generation(2)
    save(shutil.copytree(original, tmp_path / "new"))
    old, new = visible(original), visible(tmp_path / "new")
    outcomes = []
    for step in itertools.count(1):
        folder = shutil.copytree(original, tmp_path / str(step))
        set_generation(2)
        ending = interrupted(partial(save, folder), step, fault)
        if ending == Ending.BEFORE_THE_FAULT:
            break
        assert visible(folder) <= old or visible(folder) <= new

        before = contents(folder)
        set_generation(0)
        loaded = loaded_generation(load, folder)
        if ending == Ending.DESPITE_THE_FAULT:
            assert loaded == 2
        else:
            outcomes.append(loaded)
        if any("random_state" in name for name in before):
            assert np.array(tensor(fluid.core.RANDOM_STATE))[1] == loaded
        assert contents(folder) == before  # Loading writes nothing.

        set_generation(3)
        save(folder)
        assert loaded_generation(load, folder) == 3
        assert sorted(os.listdir(folder)) == sorted(os.listdir(original))
        assert USERS_FILES.items() <= contents(folder).items()
    assert outcomes == sorted(outcomes) and set(outcomes) == {1, 2}


def die_on_writing_past(size):
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_death_in_the_middle_of_a_write(checkpoint):
    save, load, folder = checkpoint
    old = visible(folder)
    largest = max(len(data) for _, data in old)
    for size in range(0, largest, largest // 6):
        set_generation(2)
        assert interrupted(partial(save, folder), 1, partial(die_on_writing_past, size)) == (
            Ending.CUT_OFF
        )
        assert visible(folder) == old and loaded_generation(load, folder) == 1


@pytest.mark.parametrize("fault", [kill, fill_disk])
def test_a_fleets_numbered_checkpoints_survive_every_fault(fault, tmp_path):
    """The save also removes the checkpoint before it."""
    for name in NAMES:
        variable(name, np.float32([0, 0]))
    program = fluid.default_main_program()

    def save(folder, number):
        set_generation(number)
        fleet.save_check_point(
            None, folder, TrainStatus(number), program, remain_all_checkpoint=False
        )

    def load(folder):
        status = fleet.load_check_point(None, folder, 0, program)
        assert status == TrainStatus(np.array(tensor("a"))[0])

    save(tmp_path / "original", 1)
    outcomes = []
    for step in itertools.count(1):
        folder = shutil.copytree(tmp_path / "original", tmp_path / str(step))
        ending = interrupted(partial(save, folder, 2), step, fault)
        if ending == Ending.BEFORE_THE_FAULT:
            break
        if ending != Ending.DESPITE_THE_FAULT:
            outcomes.append(loaded_generation(load, folder))
        save(folder, 3)
        assert loaded_generation(load, folder) == 3 and len(os.listdir(folder)) == 1
    assert outcomes == sorted(outcomes) and set(outcomes) == {1, 2}


@pytest.mark.parametrize("op_type", ["save", "save_combine"])
def test_no_op_writes_files_behind_the_protocols_back(op_type, tmp_path):
    var = variable("a", np.float32([1]))
    with pytest.raises(NotImplementedError, match=op_type):
        var.block.append_op(op_type, {"X": var}, {}, {"file_path": str(tmp_path / "a")})


@pytest.fixture
def small_disk(tmp_path):
    """A file system of 256 KiB, which a process of its own has mounted for itself."""
    (disk := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=256k,nr_inodes=64 none "$0" && echo && read -r _'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, disk]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("may not mount a file system")
        yield Path(f"/proc/{holder.pid}/root{disk}")


@pytest.mark.parametrize("short_of", ["blocks", "inodes"])
def test_a_disk_that_really_fills(checkpoint, small_disk, short_of):
    save, load, original = checkpoint
    folder = shutil.copytree(original, small_disk / "checkpoint")
    old, ballast = contents(original), []
    with pytest.raises(OSError, match="No space left"):
        for number in itertools.count():
            ballast.append(small_disk / str(number))
            ballast[-1].write_bytes(bytes(8192 if short_of == "blocks" else 0))
    for failures, file in enumerate(reversed(ballast)):  # noqa: B007
        set_generation(2)
        try:
            save(folder)
            break
        except OSError as error:
            assert error.errno == errno.ENOSPC and str(folder) in str(error)
        assert contents(folder) == old
        file.unlink(missing_ok=True)
    set_generation(0)
    assert failures > 0
    assert loaded_generation(load, shutil.copytree(folder, original.with_name("new"))) == 2


def test_kill_while_finishing_a_killed_save(tmp_path):
    for name in NAMES:
        variable(name, np.float32([0, 0]))
    save, load = FORMATS["folder"]
    original = tmp_path / "original"
    for step in itertools.count(1):  # Finds the first kill that comes after the commit.
        set_generation(1)
        save(original)
        set_generation(2)
        interrupted(lambda: save(original), step, kill)
        if loaded_generation(load, original) == 2:
            break
    outcomes = []
    for step in itertools.count(1):
        folder = shutil.copytree(original, tmp_path / str(step))
        set_generation(3)
        if interrupted(partial(save, folder), step, kill) == Ending.BEFORE_THE_FAULT:
            break
        outcomes.append(loaded_generation(load, folder))
    assert outcomes == sorted(outcomes) and set(outcomes) == {2, 3}


def test_files_are_synced_before_the_commit(checkpoint, monkeypatch):
    save, _, folder = checkpoint
    synced = {}  # Each inode's size at the time.

    def sync(descriptor):
        if not (folder / ".refluid-committed").exists():
            synced[os.fstat(descriptor).st_ino] = os.fstat(descriptor).st_size

    monkeypatch.setattr(os, "fsync", sync)
    save(folder)
    for name in contents(folder).keys() - USERS_FILES.keys():
        assert synced[(folder / name).stat().st_ino] == (folder / name).stat().st_size


def test_a_write_that_the_system_refuses_leaves_no_trace(checkpoint):
    save, _, folder = checkpoint
    before = contents(folder)
    set_generation(2, size=100_000)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            save(folder)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(folder) == before


def test_loads_during_saves_see_whole_checkpoints(checkpoint):
    save, load, folder = checkpoint
    savers = []
    for first in (10, 100):
        if not (pid := os.fork()):
            code = 1
            try:
                for number in range(first, first + 15):
                    set_generation(number)
                    save(folder)
                code = 0
            finally:
                os._exit(code)
        savers.append(pid)
    try:
        for _ in range(50):
            loaded_generation(load, folder)
    finally:
        statuses = [os.waitpid(pid, 0)[1] for pid in savers]
    assert statuses == [0, 0]
    assert loaded_generation(load, folder) in (24, 114)


def test_a_signal_handler_that_saves_during_a_save_does_not_hang(checkpoint, monkeypatch):
    save, _, folder = checkpoint
    before = contents(folder)
    set_generation(2)
    monkeypatch.setattr(os, "fsync", lambda descriptor: save(folder))
    with pytest.raises(RuntimeError, match="in the middle of a save"):
        save(folder)
    assert contents(folder) == before


@pytest.mark.parametrize("name", ["../out", "a/../../out", "ABSOLUTE", "a//b", ".", "a\0b"])
def test_names_that_leave_the_folder_are_refused(name, tmp_path):
    variable(name.replace("ABSOLUTE", str(tmp_path / "out")), np.float32([1]))
    with pytest.raises(ValueError, match="does not name a file inside the folder"):
        fluid.io.save_persistables(None, tmp_path / "checkpoint")
    assert not os.listdir(tmp_path)
    with pytest.raises(ValueError, match="does not name a file inside the folder"):
        fluid.io.load_persistables(None, tmp_path)
    fluid.io.save_persistables(None, tmp_path, filename="all")


def test_file_name_that_leaves_the_folder_is_refused(tmp_path):
    variable("a", np.float32([1]))
    with pytest.raises(ValueError, match="leads outside"):
        fluid.io.save_persistables(None, tmp_path / "checkpoint", filename="../out")
    assert not os.listdir(tmp_path)


def test_links_are_not_written_through(tmp_path):
    outside, folder = tmp_path / "outside", tmp_path / "checkpoint"
    outside.mkdir()
    folder.mkdir()
    (outside / "a").write_bytes(b"mine")
    (folder / "a").symlink_to(outside / "a")
    (folder / "layer").symlink_to(outside)
    variable("a", np.float32([1]))
    fluid.io.save_persistables(None, folder)
    variable("layer/b", np.float32([1]))
    with pytest.raises(OSError, match="is a link"):
        fluid.io.save_persistables(None, folder)
    assert contents(outside) == {"a": b"mine"}


def test_folder_in_the_way_is_refused_before_anything_changes(tmp_path):
    variable("a", np.float32([1]))
    variable("b", np.float32([1]))
    (tmp_path / "b").mkdir()
    with pytest.raises(OSError, match="a folder has that name"):
        fluid.io.save_persistables(None, tmp_path)
    assert os.listdir(tmp_path) == ["b"]
