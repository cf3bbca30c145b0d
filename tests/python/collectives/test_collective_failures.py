"""A lost trainer stops the others and is named. A slow one is waited for."""

import ctypes
import os
import signal
import socket
from pathlib import Path

import numpy as np
import pytest
from collective_model import ROWS, classifier, parameters, started_training, transpile
from numpy.testing import assert_equal
from trainer_processes import free_endpoints
from waiting import wait_until

from paddle import fluid
from paddle.distributed import current_job
from paddle.distributed.endpoints import split_endpoint

TIMEOUT = 4  # Seconds of silence.
IMPATIENT = {"FLAGS_rpc_failure_timeout": str(1000 * TIMEOUT)}


def train_with_mishap(victim="-1", mishap=""):
    step = started_training()
    for index in range(6):
        if index == 3 and current_job().trainer_id == int(victim):
            if mishap == "runs_out":
                return None
            if mishap == "is_slow":
                ctypes.PyDLL(None).sleep(TIMEOUT + 2)  # It holds the interpreter's lock, too.
            elif mishap == "has_bad_data":
                with pytest.raises(ValueError, match="9 in row 0 is outside"):
                    step(index, label=np.full((ROWS, 1), 9))
            else:
                os.kill(os.getpid(), getattr(signal, mishap))
        before = parameters()
        try:
            step(index)
        except OSError:
            assert_equal(parameters(), before)
            raise
    return parameters()


@pytest.mark.parametrize(
    ("victim", "mishap", "verdict"),
    [
        (0, "SIGKILL", "has exited"),
        (1, "runs_out", "has exited. It failed, was killed, or had fewer steps"),
        (2, "SIGSTOP", f"has been silent for {TIMEOUT} s"),
    ],
)
def test_a_lost_trainer_is_named(start_trainer, victim, mishap, verdict):
    endpoints = free_endpoints(3)
    trainers = [
        start_trainer(endpoints, rank, train_with_mishap, victim, mishap, **IMPATIENT)
        for rank in range(3)
    ]
    for trainer in trainers[:victim] + trainers[victim + 1 :]:
        assert f"trainer {victim} ({endpoints[victim]}) {verdict}" in trainer.error()
        assert "in the Gloo all-reduce of fc_3" in trainer.log
        assert "AssertionError" not in trainer.log


@pytest.mark.parametrize("mishap", ["is_slow", "has_bad_data"])
def test_a_live_trainer_is_waited_for(start_job, mishap):
    trainers = start_job(2, train_with_mishap, 1, mishap, **IMPATIENT)
    assert_equal(trainers[0].result(), trainers[1].result())


def sum_for_ever():
    loss = fluid.layers.mean(fluid.layers.create_parameter([1 << 23], "float32"))
    fluid.optimizer.SGD(0.1).minimize(loss)
    transpile()
    exe = fluid.Executor(fluid.CPUPlace())
    exe.run(fluid.default_startup_program())
    while True:
        exe.run()
        print("stepped", flush=True)


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_trainer_lost_amid_transfers_is_named(start_job, number):
    trainers = start_job(3, sum_for_ever, **IMPATIENT)
    wait_until(lambda: "stepped" in trainers[1].log)
    trainers[1].process.send_signal(number)
    assert "stopped: trainer 1 " in trainers[0].error()
    assert "stopped: trainer 1 " in trainers[2].error()


def wait_for_a_file(path):
    step = started_training()
    if current_job().trainer_id == 1:
        wait_until(Path(path).exists)
    else:
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.alarm(1)
    try:
        step(0)
    except KeyboardInterrupt:
        return "interrupted"


def test_ctrl_c_ends_a_wait(start_job, tmp_path):
    trainers = start_job(2, wait_for_a_file, tmp_path / "go")
    assert trainers[0].result() == "interrupted"
    (tmp_path / "go").touch()
    assert "stopped: trainer 0 " in trainers[1].error()


def train_different_models():
    fluid.optimizer.SGD(0.1).minimize(classifier(dtype=f"float{32 << current_job().trainer_id}"))
    transpile()
    fluid.Executor(fluid.CPUPlace()).run(fluid.default_startup_program())


def test_trainers_with_different_models_say_so(start_job):
    for trainer in start_job(2, train_different_models):
        assert "is at the Gloo broadcast of embedding_0.w_0 to " in trainer.error()
        assert "(float32[40, 8]" in trainer.log and "(float64[40, 8]" in trainer.log


def test_an_absent_trainer_is_named(start_trainer):
    endpoints = free_endpoints(3)
    trainer = start_trainer(endpoints, 1, train_with_mishap, FLAGS_rpc_deadline="300")
    absent = f"trainer 0 ({endpoints[0]}) and trainer 2 ({endpoints[2]})"
    assert f"{absent} did not join within 0.3 s" in trainer.error()


def test_strangers_are_turned_away_and_the_job_goes_on(start_trainer):
    endpoints = free_endpoints(2)
    first = start_trainer(endpoints, 0, train_with_mishap, PADDLE_JOB_ID="ours")
    stranger = start_trainer(endpoints, 1, train_with_mishap, PADDLE_JOB_ID="theirs")
    assert f"trainer 0 ({endpoints[0]}) is of the job 'ours'" in stranger.error()
    for junk in [b"", b"GET / HTTP/1.0\r\n\r\n", b"H\0\0\0\1x"]:
        with socket.create_connection(split_endpoint(endpoints[0])) as connection:
            connection.sendall(junk)
    second = start_trainer(endpoints, 1, train_with_mishap, PADDLE_JOB_ID="ours")
    assert_equal(first.result(), second.result())


def test_a_taken_endpoint_is_named(start_trainer):
    endpoints = free_endpoints(2)
    with socket.create_server(split_endpoint(endpoints[0])):
        error = start_trainer(endpoints, 0, train_with_mishap).error()
    assert f"cannot listen at {endpoints[0]}: Address already in use" in error
