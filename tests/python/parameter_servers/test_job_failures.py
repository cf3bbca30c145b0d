"""Processes that start apart, end, die, freeze, dawdle and come back."""

import contextlib
import signal
import socket
import sys
import threading
import time

import pytest
from job_models import Model
from job_support import (
    QUICK_TO_LOSE,
    Job,
    assert_same_state,
    free_endpoint,
    is_listening,
    slow,
    trained_locally,
)
from waiting import wait_until

from paddle.distributed.endpoints import split_endpoint

FOREVER = range(10**9)
FAILURE_TIMEOUT = int(QUICK_TO_LOSE["FLAGS_rpc_failure_timeout"]) / 1000


@pytest.mark.parametrize("order", ["TtSs", *slow("SsTt", "TSts", "tsST", "STst", "sTtS")])
def test_processes_start_in_any_order_and_exit_without_close(cluster, order):
    job, processes = Job(Model()), {}
    for role in order:
        index = int(role.islower())
        if role in "Ss":
            processes[role] = job.server(cluster.process(), index)
            processes[role].wait()
            processes[role].serve()
        else:
            processes[role] = job.trainer(cluster.process(), index)
            processes[role].wait()
            processes[role].start().train(range(3))
    state = processes["T"].state().wait()
    for role in "TtSs":
        processes[role].finish()
    assert_same_state(state, trained_locally(Model(), range(3))[0].state())


def test_an_absent_server_is_named(cluster):
    job = Job(Model(), trainers=1)
    trainer = job.trainer(cluster.process({"FLAGS_rpc_deadline": "3000"}), 0)
    server = job.server(cluster.process(), 0).serve()
    wait_until(lambda: is_listening(job.endpoints[0]))
    expected = f"server at {job.endpoints[1]} is lost: it did not appear within 3 s"
    assert expected in trainer.start().failure()
    assert expected in server.failure()


def test_an_absent_trainer_is_named(cluster):
    job = Job(Model(), servers=1)
    trainer = job.trainer(cluster.process(), 0)
    trainer.wait()
    server = job.server(cluster.process({"FLAGS_rpc_deadline": "3000"}), 0).serve()
    for process in (trainer.start().train([0]), server):
        assert "lost trainer 1 in step 1: it did not appear" in process.failure()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_the_others_name_a_lost_trainer(cluster, how):
    job = cluster.job(environment=QUICK_TO_LOSE)
    job.everyone("train", range(3))
    job.trainers[1].popen.send_signal(how)
    for process in (job.trainers[0].train(FOREVER), *job.servers):
        assert "lost trainer 1 in step 4: it was silent" in process.failure()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.parametrize("sync", [True, *slow(False)])
def test_the_others_name_a_lost_server(cluster, how, sync):
    job = cluster.job(environment=QUICK_TO_LOSE, sync_mode=sync)
    job.everyone("train", range(3))
    running = [trainer.train(FOREVER) for trainer in job.trainers]
    job.servers[1].popen.send_signal(how)
    for process in (*running, job.servers[0]):
        assert f"The server at {job.endpoints[1]} is lost" in process.failure()


@pytest.mark.slow
@pytest.mark.parametrize("role", ["servers", "trainers"])
def test_by_default_a_frozen_process_ends_the_job_within_30_seconds(cluster, role):
    job = cluster.job()
    for trainer in job.trainers:
        trainer.train(FOREVER)
    victim = getattr(job, role)[1]
    victim.popen.send_signal(signal.SIGSTOP)
    start = time.monotonic()
    for process in {*job.servers, *job.trainers} - {victim}:
        process.failure()
    assert time.monotonic() - start < 30


def give_up(script):
    sys.exit(3)


def test_a_trainer_that_fails_does_not_count_as_finished(cluster):
    job = cluster.job()
    job.trainers[1].apply(give_up)
    for process in (job.trainers[0].train(FOREVER), *job.servers):
        assert "lost trainer 1 in step 1: it stopped. It exited with 3." in process.failure()


def dawdle(script, seconds):
    time.sleep(seconds)


def test_a_slow_trainer_and_a_paused_job_are_waited_for(cluster):
    job = cluster.job(environment=QUICK_TO_LOSE)
    job.trainers[1].apply(dawdle, 1.5 * FAILURE_TIMEOUT)
    job.everyone("train", range(2))
    for how in (signal.SIGSTOP, signal.SIGCONT):
        for process in cluster.processes:
            process.popen.send_signal(how)
        time.sleep(1.5 * FAILURE_TIMEOUT if how == signal.SIGSTOP else 0)
    job.everyone("train", range(2))
    for process in job.trainers + job.servers:
        process.finish()


def test_ctrl_c_at_the_barrier_ends_the_job(cluster):
    job = cluster.job(servers=1)
    assert job.trainers[0].train([0]).is_busy_after(0.5)
    job.trainers[0].popen.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in job.trainers[0].failure()
    assert "trainer 0" in job.trainers[1].train([0]).failure()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_server(cluster, how):
    job = cluster.job(servers=1)
    assert job.trainers[0].train([0]).is_busy_after(0.2)
    job.servers[0].popen.send_signal(how)
    job.servers[0].failure()
    assert job.servers[0].popen.returncode == -how


def test_a_restarted_server_is_not_trusted(cluster):
    job = cluster.job(servers=1, trainers=1)
    job.servers[0].popen.kill()
    job.servers[0].failure()
    job.server(cluster.process(), 0).serve()
    assert "The server was restarted" in job.trainers[0].train([0]).failure()


def test_a_sync_job_refuses_a_second_process_as_one_trainer(cluster):
    job = cluster.job(servers=1, trainers=1)
    twin = job.trainer(cluster.process(), 0).start()
    assert "already joined as trainer 0" in twin.failure()
    job.trainers[0].train([0]).finish()
    job.servers[0].finish()


@pytest.mark.parametrize("returns", ["later", *slow("never", "at once")])
def test_an_async_job_outlives_a_trainer_and_takes_it_back(cluster, returns):
    model = Model("adam")
    job = cluster.job(model, environment=QUICK_TO_LOSE, sync_mode=False)
    first, second = job.trainers
    second.train([0]).wait()
    second.popen.kill()
    if returns != "at once":
        wait_until(lambda: all("lost trainer 1" in server.log for server in job.servers))
    trained = first.train(range(5)).state().wait()
    if returns != "never":
        second = job.trainer(cluster.process(QUICK_TO_LOSE), 1).start()
        names = ["table", "fc_1.w_0", "@LR_DECAY_COUNTER@"]
        assert_same_state(
            {name: second.local(name).wait() for name in names}, {n: trained[n] for n in names}
        )
        first.finish()
        assert (second.train(range(3)).state().wait()["table"] != trained["table"]).any()
    (first if returns == "never" else second).finish()
    for server in job.servers:
        server.finish()


class Relay:
    """Forwards connections to an endpoint, until it is told to drop the replies or cut them."""

    def __init__(self, target):
        self.endpoint, self.drops_replies, self._sockets = free_endpoint(), False, []
        self._listener = socket.create_server(split_endpoint(self.endpoint))
        threading.Thread(target=self._accept, args=[split_endpoint(target)], daemon=True).start()

    def _accept(self, target):
        while True:
            try:
                near, _ = self._listener.accept()
            except OSError:
                return
            far = socket.socket()
            self._sockets += [near, far]
            if far.connect_ex(target) != 0:
                near.close()
            for ends in [(near, far, False), (far, near, True)]:
                threading.Thread(target=self._forward, args=ends, daemon=True).start()

    def _forward(self, source, sink, is_reply):
        try:
            while data := source.recv(1 << 16):
                if not (is_reply and self.drops_replies):
                    sink.sendall(data)
        except OSError:
            pass

    def cut(self):
        sockets, self._sockets = self._sockets, []
        for end in sockets:
            with end, contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        self.drops_replies = False

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()


@pytest.mark.parametrize("sync", [True, False])
def test_a_retried_send_is_applied_once(pool, sync):
    model = Model("global" if sync else "momentum")
    job = Job(model, servers=1, sync_mode=sync)
    job.servers = [job.server(pool[0], 0).serve()]
    with contextlib.closing(Relay(job.endpoints[0])) as relay:
        first = job.trainer(pool[1], 0, [relay.endpoint]).start()
        second = job.trainer(pool[2], 1).start()
        job.trainers = [first, second]
        job.everyone("local", "table")
        for step in range(3):
            relay.drops_replies = True
            assert first.train([step]).is_busy_after(0.3)
            if sync and step > 0:  # In step 0, the send is repeated while it waits at the barrier.
                assert second.train([step]).is_busy_after(0.3)
            relay.cut()
            if sync and step == 0:
                assert first.is_busy_after(0.5)
                second.train([step])
            first.wait()
        state = second.state().wait()
        job.close()
    local, _ = trained_locally(model, [])
    local.share = (0, 1 if sync else 2)
    local.train(range(3))
    assert_same_state(state, local.state())
