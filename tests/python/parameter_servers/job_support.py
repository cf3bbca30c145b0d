"""Jobs of real processes on loopback addresses, which a test drives line by line."""

import os
import random
import socket
import subprocess
import sys
from multiprocessing import Pipe
from pathlib import Path

import job_script
import numpy as np
import pytest
from job_models import Model
from waiting import PATIENCE

from paddle.distributed.endpoints import split_endpoint

# For the tests in which a process is lost. On a busy machine, raise it in the environment.
FLAG = "FLAGS_rpc_failure_timeout"
QUICK_TO_LOSE = {FLAG: os.environ.get(FLAG, "2500")}


class Process:
    """Runs a Script. `process.train(...)` starts a line, and `process.wait()` gives its result."""

    def __init__(self, log, environment, wrapper=()):
        self._log, self.pending = log, 0
        self._connection, theirs = Pipe()
        with theirs, log.open("w") as output:
            self.popen = subprocess.Popen(
                [*wrapper, sys.executable, job_script.__file__, str(theirs.fileno())],
                env={
                    **os.environ,
                    "PYTHONPATH": os.pathsep.join(sys.path),
                    "PYTHONDONTWRITEBYTECODE": "",  # Compiling would double the time to start.
                    "OMP_NUM_THREADS": "1",
                    **environment,
                },
                stdout=output,
                stderr=output,
                pass_fds=[theirs.fileno()],
            )

    def __getattr__(self, method):
        def start(*args):
            self._connection.send((method, args))
            self.pending += 1
            return self

        return start

    def wait(self, unfinished=0):
        """The result of the last line, or of the one before the `unfinished` ones."""
        result = None
        while self.pending > unfinished:
            assert self._connection.poll(PATIENCE), f"The process hangs.\n{self.log}"
            try:
                result = self._connection.recv()
            except (EOFError, ConnectionError):
                pytest.fail(f"The process died.\n{self.log}")
            self.pending -= 1
        return result

    def is_busy_after(self, seconds):
        self.wait(unfinished=1)
        return not self._connection.poll(seconds)

    def finish(self):
        """Lets the script end, as it must: with status 0."""
        self.wait()
        self._connection.send(None)
        assert self.popen.wait(PATIENCE) == 0, self.log

    def failure(self):
        """The output of a process that must fail."""
        assert self.popen.wait(PATIENCE) != 0, self.log
        return self.log

    @property
    def log(self):
        return self._log.read_text()


class Cluster:
    """Starts processes, and ends those that are left."""

    def __init__(self, folder):
        self.folder, self.processes = Path(folder), []

    def process(self, environment=(), wrapper=()):
        log = self.folder / f"{len(self.processes)}.log"
        self.processes.append(Process(log, dict(environment), wrapper))
        return self.processes[-1]

    def job(self, model=None, servers=2, trainers=2, environment=(), **options):
        """A job whose servers serve, and whose trainers have joined."""
        job = Job(model or Model(), servers, trainers, **options)
        return job.launch([self.process(environment) for _ in range(servers + trainers)])

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self.processes:
            process.popen.kill()
            process.popen.wait()


class Job:
    def __init__(self, model, servers=2, trainers=2, **options):
        self.model, self.size, self.options = model, trainers, options
        self.endpoints = [free_endpoint() for _ in range(servers)]

    def server(self, process, index):
        """Makes `process` a server that has run its startup program."""
        process.build(self.model).transpile(self.endpoints, 0, self.size, self.options)
        return process.become_server(self.endpoints[index])

    def trainer(self, process, index, endpoints=None):
        """Makes `process` a trainer that has yet to run its startup program."""
        process.build(self.model)
        return process.transpile(endpoints or self.endpoints, index, self.size, self.options)

    def launch(self, processes):
        count = len(self.endpoints)
        self.servers = [self.server(p, i).serve() for i, p in enumerate(processes[:count])]
        trainers = processes[count : count + self.size]
        self.trainers = [self.trainer(p, i).start() for i, p in enumerate(trainers)]
        self.everyone("local", "frozen")
        return self

    def everyone(self, method, *args):
        """Runs a line in all trainers at once, and returns their results."""
        started = [getattr(trainer, method)(*args) for trainer in self.trainers]
        return [trainer.wait() for trainer in started]

    def close(self):
        """Ends the job, and keeps its processes."""
        self.everyone("close")
        for server in self.servers:
            server.wait()


def free_endpoint():
    """On a loopback address of its own, so that nothing else takes the port meanwhile."""
    host = ".".join(map(str, [127, *random.SystemRandom().sample(range(1, 255), 3)]))
    with socket.create_server((host, 0)) as probe:
        return f"{host}:{probe.getsockname()[1]}"


def slow(*cases):
    return [pytest.param(case, marks=pytest.mark.slow) for case in cases]


def is_listening(endpoint):
    with socket.socket() as probe:
        return probe.connect_ex(split_endpoint(endpoint)) == 0


def trained_locally(model, steps):
    """A script that has trained on the whole batches, and its losses."""
    script = job_script.Script().build(model)
    script.start()
    return script, script.train(steps)


def assert_same_state(actual, expected):
    assert actual.keys() == expected.keys()
    for name, value in expected.items():
        np.testing.assert_allclose(actual[name], value, rtol=1e-5, atol=1e-5, err_msg=name)
