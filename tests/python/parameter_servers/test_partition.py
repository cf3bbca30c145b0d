"""A job across network namespaces of its own, whose link then fails."""

import shutil
import subprocess

import pytest
from job_models import Model
from job_support import QUICK_TO_LOSE, Job, assert_same_state, trained_locally

LINK = ["ip", "link", "add", "near", "type", "veth", "peer", "name", "far"]


def may_make_networks():
    tools = all(map(shutil.which, ["unshare", "nsenter", "ip"]))
    return (
        tools and subprocess.run(["unshare", "--net", *LINK], capture_output=True).returncode == 0
    )


def beside(process):
    return ["nsenter", "--net", f"--target={process.popen.pid}"]


def run_beside(process, *command):
    subprocess.run([*beside(process), *command], check=True)


@pytest.mark.skipif(not may_make_networks(), reason="needs the privilege to make namespaces")
def test_both_sides_of_a_partition_stop_and_name_the_other(cluster):
    near, far = (cluster.process(QUICK_TO_LOSE, ["unshare", "--net"]) for _ in range(2))
    for process in (near, far):
        process.build(Model()).wait()  # So it is in its namespace.
    run_beside(near, *LINK, "netns", str(far.popen.pid))
    for process, device, address in [(near, "near", "192.0.2.1"), (far, "far", "192.0.2.2")]:
        run_beside(process, "ip", "address", "add", f"{address}/24", "dev", device)
        for name in (device, "lo"):
            run_beside(process, "ip", "link", "set", name, "up")

    job = Job(Model("global"), servers=1)
    job.endpoints = ["192.0.2.1:6174"]
    job.launch([near, cluster.process(QUICK_TO_LOSE, beside(near)), far])
    job.everyone("train", range(5))
    assert_same_state(far.state().wait(), trained_locally(job.model, range(5))[0].state())
    assert "Anyone who can reach 192.0.2.1:6174" in near.log

    for trainer in job.trainers:
        trainer.train(range(10**9))
    run_beside(near, "ip", "link", "set", "near", "down")
    assert "The server at 192.0.2.1:6174 is lost" in far.failure()
    for process in (near, job.trainers[0]):
        assert "lost trainer 1" in process.failure()
