"""Files that earlier releases wrote still load, and mean the same."""

from pathlib import Path

import numpy as np
import pytest
import stored_files as stored
from archive_files import unpack
from exchange import CHECKPOINTS

import paddle
from paddle import fluid
from paddle.fluid.incubate.fleet.collective import Collective

RELEASES = ["0.1"]


@pytest.fixture(scope="module", params=RELEASES)
def saved(request, tmp_path_factory):
    archive = Path(__file__).with_name("fixtures") / f"refluid-{request.param}-stored.tar.gz"
    return unpack(archive, tmp_path_factory.mktemp("stored"))


def load(folder, layout, program):
    CHECKPOINTS[layout][1](str(folder / layout), program)


def trained(model):
    optimizer, loss = model()
    optimizer.minimize(loss)
    return fluid.default_main_program(), loss


def assert_resumes(saved, program):
    expected = np.load(saved / "training/next_losses.npy")
    np.testing.assert_allclose(stored.losses(program), expected, rtol=1e-4)


@pytest.mark.parametrize("layout", CHECKPOINTS)
def test_training_resumes_with_its_schedule_and_dropout_masks(saved, layout):
    main, _ = trained(stored.training_model)
    load(saved / "training", layout, main)
    assert_resumes(saved, main)


def test_a_stored_training_program_resumes(saved, exe):
    startup, main = (
        fluid.Program.parse_from_string((saved / "training" / name).read_bytes())
        for name in ("startup", "pickles/model.pdmodel")
    )
    exe.run(startup)
    load(saved / "training", "folder", main)
    assert_resumes(saved, main)


def test_a_numbered_checkpoint_resumes(saved, exe):
    main, _ = trained(stored.training_model)
    assert Collective().load_check_point(exe, str(saved / "training/fleet"), 0, main).next() == 5
    assert_resumes(saved, main)


@pytest.mark.parametrize("layout", CHECKPOINTS)
def test_the_checkpoint_of_parameter_servers_resumes(saved, exe, layout):
    main, loss = trained(stored.table_model)
    load(saved / "job", layout, main)
    losses = [exe.run(main, {"ids": stored.IDS}, [loss])[0] for _ in range(3)]
    np.testing.assert_allclose(losses, np.load(saved / "job/next_losses.npy"), rtol=1e-4)


@pytest.mark.parametrize("layout", CHECKPOINTS)
def test_a_vocabulary_loads(saved, layout):
    stored.text_model()
    load(saved / "text", layout, fluid.default_main_program())
    assert fluid.global_scope().find_var("vocab").get_map_tensor() == stored.VOCABULARY


@pytest.mark.parametrize(
    ("load_model", "path"),
    [
        (fluid.io.load_inference_model, "inference"),
        (paddle.static.load_inference_model, "static/model"),
    ],
)
def test_a_model_tokenizes(saved, exe, load_model, path):
    program, _, fetches = load_model(str(saved / "text" / path), exe)
    [ids] = exe.run(program, {"text": ["a café中 z"]}, fetches)
    assert ids.tolist() == [[2, 5, 6, 7, 1, 3]]


def test_strings_load(saved, exe):
    notes = stored.notes_variable()
    fluid.io.load_vars(exe, str(saved / "text/strings"), vars=[notes])
    assert exe.run(fetch_list=[notes]) == [stored.NOTES]


@pytest.mark.parametrize("filename", [None, "all"])
def test_tensors_of_every_type_load(saved, exe, filename):
    *dense, _ = stored.tensor_variables()
    fluid.io.load_vars(exe, str(saved / "tensors"), vars=dense, filename=filename)
    for dtype in stored.DTYPES:
        tensor = fluid.global_scope().find_var(dtype).get_tensor()
        np.testing.assert_array_equal(np.array(tensor), stored.ELEMENTS.astype(dtype), strict=True)
        assert tensor.recursive_sequence_lengths() == stored.LENGTHS


def test_selected_rows_load(saved, exe):
    fluid.io.load_vars(exe, str(saved / "tensors"), vars=stored.tensor_variables()[-1:])
    rows = fluid.global_scope().find_var("rows").get_selected_rows()
    assert (rows.height(), list(rows.rows())) == (10, [7, 0, 7])
    np.testing.assert_array_equal(np.array(rows.get_tensor()), stored.ELEMENTS)
