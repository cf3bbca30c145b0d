"""The launchers, with real processes on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
import yaml
from waiting import PATIENCE, wait_until

from paddle.distributed.endpoints import reserve_endpoint, split_endpoint

SCRIPT = Path(__file__).with_name("launched.py")
MANIFEST = Path(__file__).parents[3] / "examples" / "paddlejob.yaml"


@pytest.fixture
def python(tmp_path):
    """Starts Python in the test's folder. SCRIPT among the words stands for launched.py."""

    def start(words, **variables):
        process = subprocess.Popen(
            [sys.executable, *(SCRIPT if word == "SCRIPT" else word for word in words.split())],
            cwd=tmp_path,
            env=os.environ | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        stack.enter_context(process)
        stack.callback(process.terminate)
        return process

    with ExitStack() as stack:
        yield start


@pytest.fixture
def launch(python):
    return lambda words, **variables: python(f"-m paddle.distributed.launch {words}", **variables)


def output_of(process, status=0):
    output = process.communicate(timeout=PATIENCE)[0]
    assert process.returncode == status, output
    return output


def reports(folder):
    """The last line of each log."""
    logs = sorted(folder.iterdir())
    return {log.name: json.loads(log.read_text().splitlines()[-1]) for log in logs}


def is_running(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    return False


def test_each_trainer_has_a_rank_a_gpu_and_a_log(launch, tmp_path):
    process = launch(
        "--selected_gpus 5,3 SCRIPT report FLAGS_selected_gpus --log_dir",
        CUDA_VISIBLE_DEVICES="3,4,5",
    )
    assert '"trainer_id": 0' in output_of(process)
    first, second = reports(tmp_path / "log").values()
    assert first["trainer_endpoints"] == [first["endpoint"], second["endpoint"]]
    assert (first["FLAGS_selected_gpus"], second["FLAGS_selected_gpus"]) == ("2", "0")
    assert (second["trainer_id"], second["trainer_count"]) == (1, 2)


def test_launch_ps_starts_both_roles(python, tmp_path):
    output_of(python("-m paddle.distributed.launch_ps SCRIPT report PADDLE_JOB_TOKEN"))
    jobs = reports(tmp_path / "logs")
    assert list(jobs) == ["serverlog.0", "serverlog.1", "workerlog.0", "workerlog.1"]
    assert [job["is_server"] for job in jobs.values()] == [True, True, False, False]
    servers = [jobs[f"serverlog.{index}"]["endpoint"] for index in range(2)]
    assert jobs["workerlog.1"]["server_endpoints"] == servers
    [token] = {job["PADDLE_JOB_TOKEN"] for job in jobs.values()}
    assert len(token) == 32


def test_servers_on_one_port_get_the_older_variables(launch, tmp_path):
    servers = "--servers 127.0.0.1:7000,127.0.0.2:7000"
    output_of(launch(f"{servers} SCRIPT report PADDLE_INIT_PSERVERS PADDLE_PORT POD_IP TRAINERS"))
    values = list(reports(tmp_path / "log")["serverlog.1"].values())
    assert values[-4:] == ["127.0.0.1,127.0.0.2", "7000", "127.0.0.2", "1"]


@pytest.mark.parametrize(
    ("options", "variables"),
    [
        ("--cluster_node_ips 127.0.0.1,127.0.0.2 --node_ip 127.0.0.2", {}),
        ("--use_paddlecloud", {"PADDLE_TRAINERS": "127.0.0.1,127.0.0.2", "POD_IP": "127.0.0.2"}),
    ],
)
def test_a_machine_starts_its_own_part_of_a_listed_cluster(launch, tmp_path, options, variables):
    output_of(launch(f"{options} --nproc_per_node 2 SCRIPT report", **variables))
    jobs = reports(tmp_path / "log")
    assert list(jobs) == ["workerlog.2", "workerlog.3"]
    assert jobs["workerlog.3"]["trainer_endpoints"] == [
        f"127.0.0.{host}:{port}" for host in (1, 2) for port in (6070, 6071)
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--ips 127.0.0.2,127.0.0.3", "--node_ip is 127.0.0.1, but the job is at 127.0.0.2:6070"),
        ("--nnodes 2", "2 machines need --master or PADDLE_MASTER"),
        ("--server_num 1 --worker_num 0", "1 servers, but no trainer"),
        ("--gpus 0 --nproc_per_node 2", "2 trainers cannot share the GPUs ['0']"),
    ],
)
def test_bad_options_are_named(launch, options, message):
    assert message in output_of(launch(f"{options} SCRIPT report"), status=1)


def test_a_failure_stops_everything(launch, tmp_path):
    (pids := tmp_path / "pids").mkdir()
    output = output_of(launch("--server_num 1 --worker_num 2 SCRIPT sleep pids 1"), status=7)
    assert "trainer 1 exited with status 7" in output
    assert "log/workerlog.1:\nmy last words" in output
    started = " ".join(os.listdir(pids)).split()
    assert len(started) == 6
    wait_until(lambda: not any(map(is_running, started)))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_processes_end_with_their_launcher(launch, tmp_path, number):
    (pids := tmp_path / "pids").mkdir()
    launcher = launch("--nproc_per_node 2 --max_restart 3 SCRIPT sleep pids")
    wait_until(lambda: len(os.listdir(pids)) == 2)
    trainers, children = zip(*map(str.split, os.listdir(pids)))
    os.kill(int(trainers[0]), signal.SIGSTOP)
    launcher.send_signal(number)
    output_of(launcher, status=128 + number if number == signal.SIGTERM else -number)
    if number == signal.SIGKILL:  # Then nothing is left to stop a trainer's own children.
        for child in filter(is_running, children):
            os.kill(int(child), signal.SIGKILL)
    wait_until(lambda: not any(map(is_running, trainers + children)))


@pytest.mark.parametrize("machines", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_restarted_job_resumes_from_its_checkpoint(launch, tmp_path, machines):
    job = f"--nnodes {machines} --master {reserve_endpoint('127.0.0.1')} --max_restart 1"
    launchers = [
        launch(f"{job} --rank {rank} --nproc_per_node {2 // machines} SCRIPT train saved 2")
        for rank in range(machines)
    ]
    output = "".join(map(output_of, launchers))
    assert "trainer 1 was ended by signal 9" in output and "restart 1 of 1" in output
    jobs = reports(tmp_path / "log").values()
    assert [(job["first"], job["weight"]) for job in jobs] == [(2, 2), (2, 2)]


def test_restarts_run_out(launch):
    output = output_of(launch("--nproc_per_node 1 --max_restart 2 missing.py"), status=2)
    assert output.count("trainer 0 exited with status 2") == 3


def pods_of(job):
    """The command of each pod, and the variables that Kubeflow's training operator gives it."""
    kinds = job["spec"]["paddleReplicaSpecs"]
    common = {
        "PYTHONUNBUFFERED": "1",
        "PADDLE_JOB_ID": job["metadata"]["name"],
        "PADDLE_NNODES": str(sum(kind["replicas"] for kind in kinds.values())),
        "PADDLE_MASTER": reserve_endpoint("127.0.0.1"),
    }
    counts = {"Master": {"PADDLE_SERVER_NUM": "1"}, "Worker": {"PADDLE_TRAINER_NUM": "1"}}
    for name, kind in kinds.items():
        [container] = kind["template"]["spec"]["containers"]
        assert (container["name"], container["ports"][0]["name"]) == ("paddle", "master")
        for _ in range(kind["replicas"]):
            yield container["command"], common | (counts[name] if "Master" in kinds else {})


@pytest.mark.parametrize("with_launcher", [True, pytest.param(False, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("index", "action"), [(0, "train"), (1, "report")])
def test_the_pods_of_a_paddle_job_meet(python, index, action, with_launcher):
    processes = []
    for command, variables in pods_of(list(yaml.safe_load_all(MANIFEST.read_text()))[index]):
        launcher = " ".join(command[1:-1]) if with_launcher else ""
        logs = f"pod{len(processes)}"
        processes.append(python(f"{launcher} SCRIPT {action}", PADDLE_LOG_DIR=logs, **variables))
    jobs = [json.loads(output_of(process).splitlines()[-1]) for process in processes]
    assert [job["is_server"] for job in jobs] == [True] * 2 * index + [False] * 2
    assert sorted(job["trainer_id"] for job in jobs[-2:]) == [0, 1]
    endpoints = sorted(job["endpoint"] for job in jobs)
    for job in jobs:
        assert sorted(job["server_endpoints"] + job["trainer_endpoints"]) == endpoints
        assert action != "train" or job["weight"] == 2


def meeting(**variables):
    return {"PADDLE_MASTER": reserve_endpoint("127.0.0.1"), "PADDLE_NNODES": "2", **variables}


def test_a_meeting_names_absent_and_repeated_ranks(python):
    alone = python("SCRIPT report", **meeting(PADDLE_RANK="1", FLAGS_rpc_deadline="3000"))
    twice = meeting(PADDLE_RANK="0")
    for process in [python("SCRIPT report", **twice), python("SCRIPT report", **twice)]:
        assert "The ranks [0, 0] must differ" in output_of(process, status=1)
    assert "Only 1 of 2 nodes came in time" in (output := output_of(alone, status=1))
    assert "The ranks [0] are absent" in output


def test_a_meeting_outlives_strangers_and_dead_nodes(python):
    ours = meeting(PADDLE_JOB_ID="ours", PADDLE_NNODES="3")
    host = python("SCRIPT report", **ours)

    def sends(junk):
        with suppress(ConnectionRefusedError), socket.socket() as connection:
            connection.connect(split_endpoint(ours["PADDLE_MASTER"]))
            return connection.send(junk)

    dead = {"job": "the job 'ours' of 3 nodes", "rank": 0, "servers": [], "trainers": ["[::1]:1"]}
    for junk in [b"GET / HTTP/1.0\r\n\r\n", b"[]\n", b"\xff", json.dumps(dead).encode()]:
        wait_until(lambda junk=junk: sends(junk))
    stranger = python("SCRIPT report", **ours | {"PADDLE_JOB_ID": "theirs"})
    assert "for the job 'ours' of 3 nodes, not the job 'theirs'" in output_of(stranger, status=1)
    nodes = [host, python("SCRIPT report", **ours), python("SCRIPT report", **ours)]
    assert {json.loads(output_of(node))["trainer_id"] for node in nodes} == {0, 1, 2}
