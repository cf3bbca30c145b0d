"""A script to launch. It does what its first argument says, and prints its job as JSON."""

import json
import os
import subprocess
import sys
import time
from dataclasses import asdict
from pathlib import Path

from paddle.distributed import current_job

job = current_job()


def report(*names):
    return {name: os.environ.get(name) for name in names}


def sleep(folder, failing=""):
    """Leaves the ids of this process and of a child in `folder`. One trainer may then fail."""
    child = subprocess.Popen(["sleep", "600"])
    (Path(folder) / f"{os.getpid()} {child.pid}").touch()
    while job.is_server or str(job.trainer_id) != failing:
        time.sleep(1)
    while len(os.listdir(folder)) < job.trainer_count + len(job.server_endpoints):
        time.sleep(0.02)
    print("my last words", flush=True)
    sys.exit(7)


def train(checkpoints=None, dying_epoch="-1"):
    """Each of 4 epochs moves a weight by the mean of the trainers' ranks."""
    import numpy as np

    from paddle import fluid
    from paddle.fluid.incubate.fleet.collective import TrainStatus, fleet

    fleet.init()
    weight = fluid.layers.create_parameter([1], "float32", is_bias=True)
    loss = weight * fluid.data("x", [1])
    fleet.distributed_optimizer(fluid.optimizer.SGD(1.0)).minimize(loss)
    exe = fluid.Executor(fluid.CPUPlace())
    exe.run(fleet.startup_program)
    status = checkpoints and fleet.load_check_point(exe, checkpoints, job.trainer_id)
    first = status.next() if status else 0
    for epoch in range(first, 4):
        feed = {"x": np.float32([-job.trainer_id])}
        [value] = exe.run(fleet.main_program, feed, [weight])
        if (job.trainer_id, epoch, first) == (1, int(dying_epoch), 0):
            os.kill(os.getpid(), 9)
        if checkpoints and job.trainer_id == 0 and epoch != int(dying_epoch):
            fleet.save_check_point(exe, checkpoints, TrainStatus(epoch))
    return {"weight": value.item(), "first": first}


def reduce_for_ever():
    from paddle.fluid.incubate.fleet.collective import fleet

    fleet.init()
    while True:
        fleet.barrier_worker()
        print("stepped", flush=True)


if __name__ == "__main__":
    sys.stdout.write(json.dumps(asdict(job) | globals()[sys.argv[1]](*sys.argv[2:])) + "\n")
