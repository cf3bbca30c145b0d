"""A save that fails or is killed at any file operation leaves the old checkpoint or the new."""

import enum
import errno
import itertools
import os
import resource
import shutil
import signal
import sys
from functools import partial

import numpy as np
import pytest
from saving_support import contents, tensor, variable

from paddle import fluid

NAMES = ["a", "layer/b", "c"]
USERS_FILES = {"notes.txt": b"mine", "layer/plot.png": b"mine too"}
FILE_OPERATIONS = {"open", "mkdir", "rename", "replace", "unlink", "rmdir", "write", "flush"}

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


@pytest.fixture(params=FORMATS)
def checkpoint(request, tmp_path):
    """A format's save and load, and a folder with generation 1 and files of the user's."""
    fluid.default_main_program().global_block().create_parameter([2], "float32", name=NAMES[0])
    for name in NAMES[1:]:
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
    return {item for item in files if not item[0].startswith(".") and "__model__" not in item[0]}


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
