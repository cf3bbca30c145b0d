"""Starts this machine's processes of a job: python -m paddle.distributed.launch train.py"""

import argparse
import os
import secrets
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from paddle.distributed import environment as env
from paddle.distributed.endpoints import (
    join_endpoint,
    parse_endpoints,
    reserve_endpoint,
    split_endpoint,
    split_list,
)
from paddle.distributed.job import environment_for, job_among
from paddle.distributed.meeting import Meeting, Node
from paddle.distributed.processes import Part, run_parts, say
from paddle.fluid import _core, core

__all__ = ["launch"]

_LOOPBACK = "127.0.0.1"


def launch(with_servers: bool = False) -> None:
    """Runs the job that the command line describes, and exits with its status."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # As nohup leaves SIGHUP.
            signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        options = _parser().parse_args()
        _complete(options, with_servers or options.run_mode == "ps")
        sys.exit(_run(options))
    except (ValueError, RuntimeError, OSError) as error:
        sys.exit(f"launch: {error}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)

    def add(names: str, parse: Callable[[str], Any], help: str, default: object = None) -> None:
        """Names without dashes are environment variables, which give the default."""
        flags = [name for name in names.split() if name.startswith("--")]
        variables = env.Setting(parse, *(name for name in names.split() if name not in flags))
        help += f" [{' or '.join(variables.names)}]" if variables.names else ""
        default = variables.get() if variables else default
        parser.add_argument(*flags, type=parse, default=default, help=help, metavar="X")

    count, positive = env.whole_number, env.positive_number
    add(
        "--worker_num --nproc_per_node --trainer_num PADDLE_NPROC_PER_NODE PADDLE_TRAINER_NUM",
        count,
        "trainers on each machine",
    )
    add("--server_num PADDLE_SERVER_NUM", count, "parameter servers on each machine")
    add("--selected_gpus --gpus --devices PADDLE_DEVICES", split_list, "a GPU for each trainer")
    add("--endpoints --servers PADDLE_SERVERS_ENDPOINTS", parse_endpoints, "all servers", ())
    add("--trainers --workers PADDLE_TRAINERS_ENDPOINTS", parse_endpoints, "all trainers", ())
    add("--cluster_node_ips --ips PADDLE_IPS", split_list, "all machines, in order", ())
    add("--node_ip --host POD_IP", str, "this machine's address")
    add("--started_port --start_port PADDLE_START_PORT", positive, "each machine's first port")
    add("--master PADDLE_MASTER", str, "host:port of one machine, where all of them meet")
    rank, size = env.scheduler()
    add(f"--nnodes {size.names[0]}", positive, "how many machines meet", 1)
    add(f"--rank {rank.names[0]}", int, "this machine's position among them", -1)
    add("--job_id PADDLE_JOB_ID", str, "keeps other jobs' processes out", "")
    add("--max_restart PADDLE_MAX_RESTART", count, "how often to run a failed job again", 0)
    add("--log_dir PADDLE_LOG_DIR", Path, "the folder for the logs")
    add("--log_level", str, "ignored")
    add("--print_config", str, "ignored")
    parser.add_argument("--run_mode", choices=["collective", "ps"], help="ps is as launch_ps")
    parser.add_argument(
        "--use_paddlecloud", action="store_true", help="take the machines from PADDLE_TRAINERS"
    )
    parser.add_argument("training_script")
    parser.add_argument("training_script_args", nargs=argparse.REMAINDER)
    return parser


def _complete(options: argparse.Namespace, with_servers: bool) -> None:
    """Fills in the defaults that depend on other options."""
    if options.use_paddlecloud:
        hosts = env.Setting(split_list, "PADDLE_TRAINERS")
        options.cluster_node_ips = hosts.require("--use_paddlecloud")
    listed = options.cluster_node_ips or options.endpoints or options.trainers
    options.meets = options.nnodes > 1 and not listed
    if options.meets and not options.master:
        raise ValueError(f"{options.nnodes} machines need --master or PADDLE_MASTER, to meet at.")

    # A PaddleJob gives each pod only the count of its own kind.
    is_one_kind = options.meets and (options.server_num or options.worker_num)
    default_count = 2 if with_servers and not is_one_kind else 0
    if options.server_num is None:
        options.server_num = default_count
    has_servers = options.server_num or options.endpoints
    if options.selected_gpus is None and not has_servers and options.worker_num is None:
        options.gpus = [str(index) for index in range(core.get_cuda_device_count())]
    else:
        options.gpus = _visible_indices(options.selected_gpus or ())
    if options.worker_num is None:
        options.worker_num = len(options.gpus) or default_count or int(not is_one_kind)
    if options.gpus and len(options.gpus) != options.worker_num:
        raise ValueError(f"{options.worker_num} trainers cannot share the GPUs {options.gpus}.")
    options.log_dir = options.log_dir or Path("logs" if with_servers else "log")


def _visible_indices(gpus: tuple[str, ...]) -> list[str]:
    """A process numbers its GPUs by their positions in CUDA_VISIBLE_DEVICES."""
    visible = split_list(os.environ.get("CUDA_VISIBLE_DEVICES", ""))
    if visible and not set(gpus) <= set(visible):
        raise ValueError(f"The GPUs {gpus} are not all in CUDA_VISIBLE_DEVICES, {visible}.")
    return [str(visible.index(gpu)) if visible else gpu for gpu in gpus]


def _find_nodes(options: argparse.Namespace) -> tuple[list[Node], Node]:
    """All the job's endpoints, and this machine's."""
    if options.meets:
        nodes, position = Meeting(options.master, options.job_id, options.nnodes).attend(
            options.rank if options.rank >= 0 else None,
            options.node_ip,
            options.server_num,
            options.worker_num,
        )
        return nodes, nodes[position]

    here = options.node_ip or _LOOPBACK
    machines = options.cluster_node_ips or [here]
    first_port = options.started_port or (6070 if len(machines) > 1 else None)

    def on_each_machine(count: int, offset: int) -> tuple[str, ...]:
        return tuple(
            join_endpoint(host, first_port + offset + i) if first_port else reserve_endpoint(host)
            for host in machines
            for i in range(count)
        )

    def is_own(endpoint: str) -> bool:
        host = split_endpoint(endpoint)[0]
        return host == here or (len(machines) == 1 and host.startswith("127."))

    servers = options.endpoints or on_each_machine(options.server_num, 0)
    trainers = options.trainers or on_each_machine(options.worker_num, options.server_num)
    own = Node(tuple(filter(is_own, servers)), tuple(filter(is_own, trainers)))
    if not own.servers + own.trainers:
        raise ValueError(f"--node_ip is {here}, but the job is at {', '.join(servers + trainers)}.")
    return [Node(servers, trainers)], own


def _parts(options: argparse.Namespace) -> list[Part]:
    nodes, own = _find_nodes(options)
    threads = _core.thread_count() // max(len(own.trainers), 1)
    defaults = {"PYTHONUNBUFFERED": "1", "OMP_NUM_THREADS": str(max(threads, 1))}
    if nodes == [own]:  # No other machine has to know it.
        defaults["PADDLE_JOB_TOKEN"] = secrets.token_hex(16)

    parts = []
    for index, endpoint in enumerate(own.trainers + own.servers):
        job = job_among(nodes, endpoint)
        variables = defaults | environment_for(job) | {"PADDLE_JOB_ID": options.job_id}
        if job.is_server:
            name, log = f"server {endpoint}", f"serverlog.{job.server_endpoints.index(endpoint)}"
        else:
            name, log = f"trainer {job.trainer_id}", f"workerlog.{job.trainer_id}"
            variables["PADDLE_RANK_IN_NODE"] = variables["PADDLE_LOCAL_RANK"] = str(index)
            if index < len(options.gpus):
                variables["FLAGS_selected_gpus"] = options.gpus[index]
        parts.append(Part(name, variables, options.log_dir / log))
    return parts


def _run(options: argparse.Namespace) -> int:
    command = [sys.executable, options.training_script, *options.training_script_args]
    options.log_dir.mkdir(parents=True, exist_ok=True)
    for restart in range(options.max_restart + 1):
        parts = _parts(options)  # Machines meet again, since one may have been replaced.
        if restart == 0:
            for part in parts:
                part.log.write_bytes(b"")
            say(f"starting {', '.join(part.name for part in parts)}; logs in {options.log_dir}")
        else:
            say(f"restart {restart} of {options.max_restart}")
        if (status := run_parts(command, parts)) == 0:
            break
    return status


if __name__ == "__main__":
    launch()
