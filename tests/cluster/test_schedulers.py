"""Jobs under real Open MPI and Slurm, each in a network namespace that has only loopback."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "python" / "launch" / "launched.py"
# The namespace of process ids ends the daemons with the test.
UNSHARE = ["unshare", "--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]
ISOLATE = """
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # Without a second address, getaddrinfo finds no IPv4.
[[ $(ip -oneline link show up | wc --lines) == 1 ]]
export PADDLE_MASTER=127.0.0.1:36543
"""
MPIRUN = "mpirun --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo"
SLURM_CONF = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket={folder}/munge.socket
SlurmUser=root
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES
"""
START_SLURM = """
export SLURM_CONF=$PWD/slurm.conf
mungekey --keyfile munge.key
munged --force --key-file munge.key --socket $PWD/munge.socket --pid-file munge.pid \
  --log-file munge.log --seed-file munge.seed
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &
until [[ $(sinfo --noheader --format %t) == idle ]]; do sleep 0.5; done
"""

pytestmark = pytest.mark.skipif(
    subprocess.run([*UNSHARE, "true"]).returncode != 0, reason="needs root, to make namespaces"
)


@pytest.fixture
def isolated(tmp_path):
    (tmp_path / "slurm.conf").write_text(SLURM_CONF.format(folder=tmp_path))

    def run(commands):
        result = subprocess.run(
            [*UNSHARE, "bash", "-e", "-c", ISOLATE + commands],
            cwd=tmp_path,
            env=os.environ | {"PYTHON": sys.executable, "SCRIPT": str(SCRIPT)},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


@pytest.mark.parametrize(
    ("starter", "rank"),
    [(MPIRUN, "OMPI_COMM_WORLD_RANK"), (f"{START_SLURM} srun", "SLURM_PROCID")],
    ids=["mpirun", "slurm"],
)
def test_ranks_come_from_the_scheduler(isolated, tmp_path, starter, rank):
    setup, _, start = starter.rpartition("\n")
    isolated(f"""{setup}
        {start} -n 3 $PYTHON $SCRIPT train >collective
        PADDLE_SERVER_NUM=2 {start} -n 4 $PYTHON $SCRIPT report {rank} >servers
        {start} -n 2 $PYTHON -m paddle.distributed.launch --nproc_per_node 2 $SCRIPT train
    """)

    def jobs_in(*names):
        lines = [line for name in names for line in (tmp_path / name).read_text().splitlines()]
        return list(map(json.loads, lines))

    def weights(jobs):
        return sorted((job["trainer_id"], round(job["weight"], 5)) for job in jobs)

    assert weights(jobs_in("collective")) == [(index, 4) for index in range(3)]
    logs = [f"log/workerlog.{index}" for index in range(4)]
    assert weights(jobs_in(*logs)) == [(index, 6) for index in range(4)]
    roles = {job[rank]: (job["is_server"], job["trainer_id"]) for job in jobs_in("servers")}
    assert roles == {"0": (True, 0), "1": (True, 0), "2": (False, 0), "3": (False, 1)}


def test_a_partition_stops_both_trainers_within_30_seconds(isolated, tmp_path):
    isolated("""
        for rank in 0 1; do
          PADDLE_NNODES=2 PADDLE_RANK=$rank $PYTHON $SCRIPT reduce_for_ever >$rank.log 2>&1 &
        done
        until grep --quiet stepped 1.log; do sleep 0.1; done
        ip link set lo down
        touch cut
        wait
    """)
    assert time.time() - (tmp_path / "cut").stat().st_mtime < 30
    for rank in range(2):
        assert f"stopped: trainer {1 - rank} " in (tmp_path / f"{rank}.log").read_text()
