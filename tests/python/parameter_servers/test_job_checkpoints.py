"""A job's checkpoints are local ones, and resume on any number of servers."""

import os
import re
import resource
import shutil
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from job_models import Model
from job_script import Script
from job_support import QUICK_TO_LOSE, Job, assert_same_state, slow, trained_locally

from paddle import fluid

MODEL = Model("adam", "distributed")
LOCAL = Model("adam", "sparse")


def save(script, form, path):
    if form == "pickle":
        fluid.save(script.main, path / "model")
    else:
        fluid.io.save_persistables(script.exe, path, script.main, "all" * (form == "file") or None)


def load(script, form, path):
    if form == "pickle":
        fluid.load(script.main, path / "model")
    else:
        fluid.io.load_persistables(script.exe, path, script.main, "all" * (form == "file") or None)


@pytest.fixture(scope="module")
def after_ten_steps():
    return trained_locally(LOCAL, range(10))[0].state()


def saved_after_five_steps(pool, form, path):
    job = Job(MODEL).launch(pool)
    job.everyone("train", range(5))
    job.trainers[0].apply(save, form, path)
    job.close()


@pytest.mark.parametrize("form", ["folder", "file", "pickle"])
def test_it_resumes_locally(pool, tmp_path, form, after_ten_steps):
    saved_after_five_steps(pool, form, tmp_path)
    local = Script().build(LOCAL)
    local.apply(load, form, tmp_path)
    local.train(range(5, 10))
    assert_same_state(local.state(), after_ten_steps)


@pytest.mark.parametrize("form", ["folder", "file", "pickle"])
def test_trainers_resume_it_on_other_servers(pool, tmp_path, form, after_ten_steps):
    saved_after_five_steps(pool, form, tmp_path)
    job = Job(Model("adam", "distributed", seed=8), servers=3).launch(pool)
    job.everyone("apply", load, form, tmp_path)
    assert job.trainers[0].local("table").wait().size == 0
    job.everyone("train", range(5, 10))
    assert_same_state(job.trainers[1].state().wait(), after_ten_steps)
    job.close()


@pytest.mark.parametrize("form", ["folder", "pickle"])
def test_servers_resume_a_local_checkpoint(pool, tmp_path, form, after_ten_steps):
    trained_locally(LOCAL, range(5))[0].apply(save, form, tmp_path)
    job = Job(Model("adam", "distributed", seed=8), servers=3)
    job.servers = [job.server(pool[i], i).apply(load, form, tmp_path).serve() for i in range(3)]
    job.trainers = [job.trainer(pool[3 + i], i).start() for i in range(2)]
    job.everyone("train", range(5, 10))
    assert_same_state(job.trainers[0].state().wait(), after_ten_steps)
    job.close()


def save_and_copy_at_each_file_operation(script, form, path):
    """Each copy is what a kill at that moment would have left."""
    operations = {"open", "mkdir", "rename", "replace", "unlink", "write", "write_record", "flush"}
    copies = []

    def copy(frame, event, function):
        if event == "c_call" and function.__name__ in operations:
            copies.append(shutil.copytree(path, path.with_name(f"copy {len(copies)}")))

    sys.setprofile(copy)
    save(script, form, path)
    sys.setprofile(None)
    return copies


def state_saved_in(path, form):
    local = Script().build(LOCAL)
    local.apply(load, form, path)
    return {name: value.tobytes() for name, value in local.state().items()}


@pytest.mark.parametrize("form", ["file", *slow("folder", "pickle")])
def test_a_trainer_that_dies_in_a_save_leaves_a_whole_checkpoint(pool, tmp_path, form):
    job, path = Job(MODEL).launch(pool), tmp_path / "saved"
    job.trainers[0].apply(save, form, path).wait()
    old = state_saved_in(path, form)
    job.everyone("train", range(2))
    copies = job.trainers[0].apply(save_and_copy_at_each_file_operation, form, path).wait()
    job.close()
    states = [old, state_saved_in(path, form)]
    outcomes = [states.index(state_saved_in(copy, form)) for copy in copies]
    assert outcomes == sorted(outcomes) and set(outcomes) == {0, 1}


def save_while_a_server_dies(script, form, path, server):
    """It dies once files are being written, with its rows of the table still to come."""

    def kill(frame, event, function):
        if event == "c_call" and function.__name__ == "mkdir":
            sys.setprofile(None)
            os.kill(server, signal.SIGKILL)

    sys.setprofile(kill)
    save(script, form, path)


@pytest.mark.parametrize("form", slow("folder", "file", "pickle"))
def test_a_server_that_dies_in_a_save_leaves_the_old_checkpoint(cluster, tmp_path, form):
    job, path = cluster.job(MODEL, trainers=1, environment=QUICK_TO_LOSE), tmp_path / "saved"
    [trainer] = job.trainers
    trainer.apply(save, form, path).wait()
    old, names = state_saved_in(path, form), sorted(os.listdir(path))
    trainer.train(range(2)).apply(save_while_a_server_dies, form, path, job.servers[1].popen.pid)
    assert job.endpoints[1] in trainer.failure()
    assert state_saved_in(path, form) == old and sorted(os.listdir(path)) == names


class LargeTable:
    """256 MB. A step takes 1 from its last row."""

    def build(self):
        ids, ones = fluid.data("ids", [1], "int64"), fluid.initializer.Constant(1)
        fluid.layers.create_parameter([1], "float32", attr="frozen").trainable = False
        table = fluid.ParamAttr("table", ones)
        rows = fluid.embedding(ids, [2**20, 64], is_distributed=True, param_attr=table)
        return fluid.layers.reduce_sum(rows)

    def minimize(self, loss):
        fluid.optimizer.SGD(1.0).minimize(loss)

    def batch(self, *_):
        return {"ids": np.int64([2**20 - 1])}


def allow_less_than_the_table(script):
    [held] = re.findall(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())
    resource.setrlimit(resource.RLIMIT_DATA, (int(held) * 2**10 + 200 * 2**20, -1))
    with pytest.raises(MemoryError):
        np.empty([2**20, 64], "float32")


@pytest.mark.parametrize("form", ["pickle", *slow("folder", "file")])
def test_a_trainer_never_holds_a_table_whole(cluster, tmp_path, form):
    [trainer] = cluster.job(LargeTable(), servers=1, trainers=1).trainers
    trainer.train(range(2)).apply(allow_less_than_the_table).apply(save, form, tmp_path / "saved")
    assert trainer.train(range(2)).wait() == [-64, -128]
    assert trainer.apply(load, form, tmp_path / "saved").train([0]).wait() == [-64]


def test_a_table_of_another_type_is_not_loaded(pool, tmp_path):
    local = trained_locally(Model("adam", "sparse", dtype="float64"), [])[0]
    job = Job(MODEL).launch(pool)
    for form in "folder", "file", "pickle":
        local.apply(save, form, tmp_path / form)
        message = job.trainers[0].attempt("apply", load, form, tmp_path / form).wait()
        assert "table is float64[41, 4] there, but float32[41, 4] in the program" in message
    job.close()


def test_geo_trainers_resume_from_the_loaded_values(pool, tmp_path):
    model = Model("momentum")
    trained_locally(model, range(5))[0].apply(save, "folder", tmp_path)
    job = Job(Model("momentum", seed=8), trainers=1, geo_sgd_mode=True, geo_sgd_need_push_nums=5)
    [trainer] = job.launch(pool).trainers
    state = trainer.apply(load, "folder", tmp_path).train(range(5, 10)).state().wait()
    job.close()
    assert_same_state(state, trained_locally(model, range(10))[0].state())


def test_a_latecomer_does_not_take_the_job_back(pool, tmp_path):
    trained_locally(LOCAL, [])[0].apply(save, "folder", tmp_path)
    job = Job(MODEL, sync_mode=False).launch(pool)
    first, late = job.trainers
    trained = first.apply(load, "folder", tmp_path).train(range(5)).state().wait()
    late.apply(load, "folder", tmp_path).wait()
    assert "The job trained before this trainer joined" in late.log
    assert_same_state(first.state().wait(), trained)
    job.close()


def load_into_another_scope(script, path):
    with fluid.scope_guard(fluid.Scope()):
        load(script, "folder", path)


def test_loading_into_another_scope_leaves_the_servers_alone(pool, tmp_path, after_ten_steps):
    trained_locally(LOCAL, [])[0].apply(save, "folder", tmp_path)
    job = Job(MODEL).launch(pool)
    job.everyone("train", range(10))
    state = job.trainers[0].apply(load_into_another_scope, tmp_path).state().wait()
    job.close()
    assert_same_state(state, after_ten_steps)


def export(script, path):
    feeds = ["x", "y", "left", "right"]
    fluid.io.save_inference_model(path, feeds, [script.loss], script.exe, script.main)


def test_an_inference_model_is_local(pool, tmp_path, exe):
    job = Job(MODEL).launch(pool)
    job.everyone("train", range(5))
    job.trainers[0].apply(export, tmp_path)
    job.close()
    program, _, fetches = fluid.io.load_inference_model(tmp_path, exe)
    expected = trained_locally(LOCAL, range(6))[1][-1]
    np.testing.assert_allclose(exe.run(program, MODEL.batch(5), fetches)[0], expected, rtol=1e-5)


def test_after_close_only_the_trainers_own_values_are_left(pool, tmp_path):
    job = Job(MODEL).launch(pool)
    job.close()
    trainer = job.trainers[0]
    message = trainer.attempt("apply", save, "folder", tmp_path).wait()
    assert "table is on the parameter servers. Save it before Executor.close()" in message
    assert "the process is not their trainer" in trainer.attempt("train", [0]).wait()
    assert list(tmp_path.iterdir()) == []
