"""Runs a function of a test module in each of several real trainers, on loopback."""

import os
import pickle
import pkgutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from waiting import PATIENCE

from paddle.distributed import Job
from paddle.distributed.endpoints import reserve_endpoint
from paddle.distributed.job import environment_for


def free_endpoints(count):
    return tuple(reserve_endpoint("127.0.0.1") for _ in range(count))


@dataclass
class Trainer:
    process: subprocess.Popen
    files: Path

    @property
    def log(self):
        return self.files.with_suffix(".log").read_text()

    def result(self):
        assert self.process.wait(PATIENCE) == 0, self.log
        return pickle.loads(self.files.with_suffix(".result").read_bytes())

    def error(self):
        assert self.process.wait(PATIENCE) == 1, self.log
        return self.log


@contextmanager
def started(folder, endpoints, rank, function, *arguments, **variables):
    """A trainer that calls `function(*arguments)`, with more environment `variables`."""
    settings = {"FLAGS_paddle_num_threads": "1", "TMPDIR": str(folder), **variables}
    settings["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    files = folder / f"trainer{rank}"
    name = f"{function.__module__}:{function.__name__}"
    with files.with_suffix(".log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, __file__, files.with_suffix(".result"), name, *map(str, arguments)],
            env=environment_for(Job.of_trainer(rank, endpoints)) | settings,
            stdout=log,
            stderr=log,
        )
    try:
        yield Trainer(process, files)
    finally:
        process.kill()
        process.wait()


if __name__ == "__main__":
    path, name, *arguments = sys.argv[1:]
    Path(path).write_bytes(pickle.dumps(pkgutil.resolve_name(name)(*arguments)))
