"""fluid.save, fluid.load, program state, and resuming."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from saving_support import X, network, scope_state, start_afresh, tensor, variable

from paddle import fluid

SAVERS = {
    "folder": lambda main, path: fluid.io.save_persistables(None, path, main),
    "combined": lambda main, path: fluid.io.save_persistables(None, path.parent, main, path.name),
    "pickles": fluid.save,
}
LOADERS = {
    "load_persistables": lambda main, path: fluid.io.load_persistables(
        None, path.parent if path.is_file() else path, main, path.name if path.is_file() else None
    ),
    "load": lambda main, path: fluid.load(main, path, None, persistables(main)),
    "state": lambda main, path: fluid.set_program_state(
        main, fluid.load_program_state(path, persistables(main) if path.is_file() else None)
    ),
}
RESUMPTIONS = [
    (s, n) for s in SAVERS for n in LOADERS if (s, n) != ("pickles", "load_persistables")
]

persistables = fluid.io.get_program_persistable_vars


def start_training():
    start_afresh()
    network(16, fluid.optimizer.Adam(fluid.layers.exponential_decay(0.1, 2, 0.5)))
    return fluid.default_main_program()


def train(steps):
    exe = fluid.Executor()
    for _ in range(steps):
        exe.run(feed={"x": X})


def resume_all(folder):
    """What the new process does."""
    states = {}
    for saver, loader in RESUMPTIONS:
        LOADERS[loader](start_training(), folder / saver)
        train(5)
        states[saver, loader] = scope_state()
    (folder / "states").write_bytes(pickle.dumps(states))


@pytest.mark.cpu_only  # The new process is not redirected.
def test_resuming_in_a_new_process_equals_an_unbroken_run(tmp_path):
    main = start_training()
    train(5)
    for name, save in SAVERS.items():
        save(main, tmp_path / name)
    train(5)
    subprocess.run([sys.executable, __file__, tmp_path], check=True, timeout=120)
    states = pickle.loads((tmp_path / "states").read_bytes())
    assert states == dict.fromkeys(RESUMPTIONS, scope_state())

    # The dropout masks matter: without the side file the checkpoint loads, but training differs.
    (tmp_path / "folder/__random_state__").unlink()
    fluid.load(start_training(), tmp_path / "folder")
    train(5)
    assert scope_state()["fc_0.w_0"] != states["folder", "load"]["fc_0.w_0"]


def test_save_writes_fluids_three_files(tmp_path):
    network(optimizer=fluid.optimizer.SGD(0.5))
    main = fluid.default_main_program()
    fluid.save(main, tmp_path / "v1.0")
    parameters = {var.name: np.array(tensor(var.name)) for var in main.all_parameters()}
    np.testing.assert_equal(pickle.loads((tmp_path / "v1.0.pdparams").read_bytes()), parameters)
    assert pickle.loads((tmp_path / "v1.0.pdopt").read_bytes()) == {"learning_rate_0": [0.5]}
    assert (tmp_path / "v1.0.pdmodel").read_bytes() == main.desc.serialize_to_string()
    with pytest.raises(ValueError, match="must end in a name"):
        fluid.save(main, f"{tmp_path}/")


@pytest.mark.parametrize("suffix", ["", ".pdparams", ".pdopt", ".pdmodel"])
def test_a_test_program_loads_only_its_own_variables(tmp_path, suffix):
    main = start_training()
    fluid.save(main, tmp_path / "model")
    with fluid.scope_guard(fluid.Scope()):
        fluid.load(main.clone(for_test=True), f"{tmp_path}/model{suffix}")
        names = scope_state().keys() - {fluid.core.RANDOM_STATE}
    assert names == {var.name for var in main.all_parameters()}


def test_load_lists_mismatches_and_changes_nothing(tmp_path):
    network(width=4)
    fluid.save(fluid.default_main_program(), tmp_path / "model")
    start_afresh()
    network(width=5, optimizer=fluid.optimizer.SGD(0.1))
    before = scope_state()
    with pytest.raises(ValueError, match=r"(?s)fc_0.b_0 is .*fc_1.w_0 is .*saved: learning_rate_0"):
        fluid.load(fluid.default_main_program(), tmp_path / "model")
    assert scope_state() == before


def test_load_of_a_folder_takes_what_it_finds_and_names_the_rest(exe, tmp_path):
    network()
    variable("old_head", np.float32([1]))
    fluid.io.save_persistables(exe, tmp_path)
    saved = scope_state()
    start_afresh()
    network()
    variable("new_head", np.float32([2]))
    own = {name: scope_state()[name] for name in ("new_head", fluid.core.RANDOM_STATE)}
    with pytest.warns(UserWarning, match=r"not saved: new_head.\n.*not used: old_head") as caught:
        fluid.load(fluid.default_main_program(), tmp_path, exe)
    assert caught[0].filename == __file__
    del saved["old_head"]
    assert scope_state() == saved | own


def test_load_of_nothing_useful_raises(exe, tmp_path):
    network()
    main = fluid.default_main_program()
    with pytest.raises(ValueError, match=r"not saved: fc_0\.b_0"):
        fluid.load(main, tmp_path, exe)
    with pytest.raises(OSError, match="holds no saved variables"):
        fluid.load_program_state(tmp_path)
    with pytest.raises(OSError, match=r"There is no .*absent\.pdparams"):
        fluid.load(main, tmp_path / "absent")
    fluid.io.save_params(exe, tmp_path, filename="all")
    with pytest.raises(ValueError, match="needs var_list"):
        fluid.load(main, tmp_path / "all", exe)


def test_state_of_an_inference_model(exe, tmp_path):
    fluid.io.save_inference_model(tmp_path, "x", network(), exe)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.warns(UserWarning, match=r"no tensor files: \['notes.txt'\]"):
        state = fluid.load_program_state(tmp_path)
    parameters = fluid.default_main_program().all_parameters()
    np.testing.assert_equal(state, {var.name: np.array(tensor(var.name)) for var in parameters})
    assert list(fluid.load_program_state(tmp_path, parameters[:1])) == ["fc_0.w_0"]


def test_set_program_state():
    network()
    main, before = fluid.default_main_program(), scope_state()
    with pytest.raises(ValueError, match=r"fc_1.b_0 is float64\[2\] there, but float32\[2\]"):
        fluid.set_program_state(main, {"fc_0.b_0": np.ones(4, "float32"), "fc_1.b_0": np.ones(2)})
    assert scope_state() == before

    bias = np.float32([1, 2])
    with pytest.warns(UserWarning, match=r"fc_7\.w_0 -> fc_0\.w_0"):
        fluid.set_program_state(main, {"fc_1.b_0": bias, "fc_7.w_0": bias})
    assert scope_state() == before | {"fc_1.b_0": bias.tobytes()}
    bias[0] = 9
    assert np.array(tensor("fc_1.b_0")).tolist() == [1, 2]


@pytest.mark.parametrize("protocol", range(2, 6))
def test_pickles_of_every_protocol_and_layout(tmp_path, protocol):
    table = np.arange(6, dtype="float32").reshape(2, 3)
    state = {"c": table, "fortran": table.T, "big": table.astype(">f8"), "none": table[:0]}
    (tmp_path / "m.pdparams").write_bytes(pickle.dumps(state | {"one": np.int64(3)}, protocol))
    np.testing.assert_equal(fluid.load_program_state(tmp_path / "m"), state | {"one": [3]})


def test_pickle_that_paddle_2_cut_up(tmp_path):
    state = {
        "w@@.0": np.float32([1, 2, 3]),
        "w@@.1": np.float32([4]),
        "UnpackBigParamInfor@@": {"w": {"OriginShape": (2, 2), "slices": ["w@@.0", "w@@.1"]}},
        "StructuredToParameterName@@": {"w": "linear_0.w_0"},
    }
    (tmp_path / "m.pdparams").write_bytes(pickle.dumps(state, 2))
    np.testing.assert_equal(fluid.load_program_state(tmp_path / "m"), {"w": [[1, 2], [3, 4]]})


def test_a_pickle_never_runs_code(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    for value, message in [(MakesFolder(), "mkdir"), (np.array([None]), "array of object")]:
        (tmp_path / "m.pdparams").write_bytes(pickle.dumps({"w": value}))
        with pytest.raises(ValueError, match=message):
            fluid.load_program_state(tmp_path / "m")
    assert os.listdir(tmp_path) == ["m.pdparams"]


def test_damaged_pickles_are_named(tmp_path):
    data = pickle.dumps({"w": np.ones(2)}, 2)
    for damaged in [*(data[:size] for size in range(len(data))), pickle.dumps([1]), b"<html>"]:
        (tmp_path / "m.pdparams").write_bytes(damaged)
        with pytest.raises(ValueError, match=rf"m\.pdparams: .* It has {len(damaged)} bytes"):
            fluid.load_program_state(tmp_path / "m")
    (tmp_path / "m.pdparams").write_bytes(data[: data.index(b"_reconstruct") + 4])
    with pytest.raises(ValueError, match="it ends too soon"):
        fluid.load_program_state(tmp_path / "m")


if __name__ == "__main__":
    resume_all(Path(sys.argv[1]))
