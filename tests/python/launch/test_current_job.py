"""Each set of environment variables gives the job that it describes, or names its fault."""

import os
import re
from dataclasses import replace

import pytest

from paddle.distributed import Job, current_job
from paddle.distributed.job import environment_for

HOSTS = "127.0.0.1,127.0.0.2"
SERVERS = ("127.0.0.1:7000", "127.0.0.2:7000")
LISTED = f"PADDLE_PSERVERS_IP_PORT_LIST={','.join(SERVERS)}"
RANKS = "PADDLE_TRAINER_ENDPOINTS=127.0.0.1:1,127.0.0.1:2"
TRAINER = Job(trainer_id=1, trainer_count=3, server_endpoints=SERVERS)
SERVER = replace(TRAINER, is_server=True, trainer_id=0, endpoint=SERVERS[1])
RANK = Job(False, 1, 2, ("127.0.0.1:1", "127.0.0.1:2"), (), "127.0.0.1:2")

# With the name of each set's role.
SERVER_SETS = [
    (
        f"PADDLE_INIT_PORT=7000 PADDLE_INIT_PSERVERS={HOSTS} TRAINERS=3 PADDLE_INIT_TRAINER_ID=1",
        "TRAINING_ROLE",
    ),
    (
        f"PADDLE_PSERVER_PORT=7000 PADDLE_PSERVER_IPS={HOSTS} PADDLE_TRAINERS=3 "
        "PADDLE_TRAINER_ID=1",
        "PADDLE_TRAINING_ROLE",
    ),
    (
        f"PADDLE_IS_LOCAL=0 PADDLE_PORT=7000 PADDLE_PSERVERS={HOSTS} PADDLE_TRAINERS_NUM=3 "
        "PADDLE_TRAINER_ID=1",
        "TRAINING_ROLE",
    ),
    (f"{LISTED} PADDLE_PORT=7000 PADDLE_TRAINERS_NUM=3 PADDLE_TRAINER_ID=1", "TRAINING_ROLE"),
    (
        f"PSERVERS={','.join(SERVERS)} SERVER_ENDPOINT={SERVERS[1]} TRAINERS=3 PADDLE_TRAINER_ID=1",
        "TRAINING_ROLE",
    ),
]


@pytest.mark.parametrize(("variables", "role"), SERVER_SETS)
def test_each_set_gives_both_roles(set_variables, variables, role):
    set_variables(f"{variables} POD_IP=127.0.0.2")
    assert current_job() == TRAINER
    set_variables(f"{role}=PSERVER")
    assert current_job() == SERVER
    assert not SERVER.is_local and not SERVER.is_collective


@pytest.mark.parametrize(
    ("variables", "job"),
    [
        ("", Job()),
        ("POD_IP=127.0.0.1 PADDLE_TRAINER_ID=0 PADDLE_TRAINERS_NUM=1 TRAINERS=", Job()),
        (f"PADDLE_IS_LOCAL=1 {LISTED}", Job()),
        ("SLURM_PROCID=0 SLURM_NTASKS=4", Job()),  # A batch script, outside srun.
        ("OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1", Job()),
        (
            "PADDLE_PSERVERS=127.0.0.1, PADDLE_TRAINERS=127.0.0.1,127.0.0.2 PADDLE_TRAINER_ID=0",
            Job(trainer_count=2, server_endpoints=("127.0.0.1:6174",)),
        ),
        (f"{RANKS} PADDLE_TRAINER_ID=1 PADDLE_CURRENT_ENDPOINT=127.0.0.1:2", RANK),
        (f"{RANKS} OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2", RANK),
        (f"{RANKS} SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2", RANK),
        # The innermost starter wins.
        (f"{RANKS} PADDLE_TRAINER_ID=1 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=5", RANK),
        (
            f"{RANKS} OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2 SLURM_PROCID=0 "
            "SLURM_STEP_NUM_TASKS=1",
            RANK,
        ),
    ],
)
def test_other_jobs(set_variables, variables, job):
    set_variables(variables)
    assert current_job() == job


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        (LISTED, "PADDLE_TRAINERS_NUM or PADDLE_TRAINERS or TRAINERS must be set, because of PADD"),
        (f"{LISTED} TRAINERS=2", "PADDLE_TRAINER_ID or PADDLE_INIT_TRAINER_ID must be set"),
        (f"{LISTED} TRAINERS=2 TRAINING_ROLE=PSERVER", "POD_IP must be set"),
        ("TRAINING_ROLE=PSERVER", "PADDLE_PSERVERS_IP_PORT_LIST or PSERVERS must be set"),
        ("PADDLE_IS_LOCAL=0", "PADDLE_INIT_PSERVERS must be set, because of PADDLE_IS_LOCAL=0"),
        ("PADDLE_TRAINER_ID=1", "TRAINERS must be set, because of PADDLE_TRAINER_ID=1"),
        ("TRAINERS=2 PADDLE_TRAINER_ID=1", "TRAINERS=2 describes a job, but not where"),
        ("SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2", "Set PADDLE_MASTER"),
        (f"{LISTED} TRAINERS=2 PADDLE_TRAINERS_NUM=3", "NUM=3 and TRAINERS=2 contradict"),
        (f"{RANKS} TRAINERS=3", f"TRAINERS=3 and {RANKS} contradict"),
        (f"{RANKS} SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=3", f"TASKS=3 and {RANKS} contradict"),
        (f"{LISTED} PADDLE_PSERVERS=127.0.0.3", f"PSERVERS=127.0.0.3 and {LISTED} contradict"),
        (f"{RANKS} PADDLE_TRAINER_ID=2", f"PADDLE_TRAINER_ID=2 must be below 2, from {RANKS}"),
        (f"{RANKS} PADDLE_TRAINER_ID=0 PADDLE_CURRENT_ENDPOINT=127.0.0.1:2", "is not entry 0 of"),
        (
            f"{LISTED} TRAINERS=2 TRAINING_ROLE=PSERVER POD_IP=127.0.0.1 PADDLE_PORT=1",
            "is 127.0.0.1:1, from POD_IP=127.0.0.1 and PADDLE_PORT=1. It is not in PADDLE_PSERVERS",
        ),
        ("TRAINING_ROLE=worker", "TRAINING_ROLE=worker is not valid: it must be TRAINER or PSERV"),
        ("TRAINERS=two", "TRAINERS=two is not valid: it must be a whole number"),
        ("PADDLE_TRAINER_ENDPOINTS=127.0.0.1", "'127.0.0.1' is not of the form host:port"),
        ("PADDLE_TRAINER_ENDPOINTS=127.0.0.1:1,127.0.0.1:1", "127.0.0.1:1 is listed 2 times"),
        ("PADDLE_PSERVERS=127.0.0.1:1", "must list different hosts, without ports"),
    ],
)
def test_a_fault_is_named(set_variables, variables, message):
    set_variables(variables)
    with pytest.raises(ValueError, match=re.escape(message)):
        current_job()


@pytest.mark.parametrize("servers", [(), SERVERS, ("127.0.0.1:7001", "[::1]:7002")])
def test_a_written_job_reads_back_whatever_was_set_before(monkeypatch, set_variables, servers):
    set_variables("TRAINERS=9 PADDLE_INIT_PSERVERS=127.0.0.9 PADDLE_IS_LOCAL=1")
    trainer = replace(RANK, server_endpoints=servers)
    jobs = [replace(trainer, is_server=True, trainer_id=0, endpoint=own) for own in servers]
    for job in [trainer, *jobs]:
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", environment_for(job))
            assert current_job() == job
