"""This process's part in a job, as the environment describes it."""

import os
from dataclasses import dataclass
from functools import cache

from paddle.distributed import environment as env
from paddle.distributed.endpoints import join_endpoint, parse_endpoints, split_endpoint
from paddle.distributed.meeting import Meeting, Node

__all__ = ["Job", "current_job"]

_DEFAULT_SERVER_PORT = 6174


@dataclass(frozen=True)
class Job:
    """A job, as one of its processes sees it. With no servers and one trainer it is local."""

    is_server: bool = False
    trainer_id: int = 0  # 0 on a server.
    trainer_count: int = 1
    trainer_endpoints: tuple[str, ...] = ()  # A job with servers needs none.
    server_endpoints: tuple[str, ...] = ()
    endpoint: str = ""  # This process's, if it has one.

    @classmethod
    def of_trainer(cls, rank: int, endpoints: tuple[str, ...]) -> "Job":
        """A collective job."""
        return cls(False, rank, len(endpoints), endpoints, (), endpoints[rank])

    @property
    def is_local(self) -> bool:
        return not self.server_endpoints and self.trainer_count == 1

    @property
    def is_collective(self) -> bool:
        return not self.server_endpoints and self.trainer_count > 1


def current_job() -> Job:
    """Reads the job from any of Paddle's sets of variables, or from mpirun's or Slurm's.

    If they list no endpoints, the first call meets the other processes at `PADDLE_MASTER`.
    Raises a ValueError that names any variable that is missing, malformed or contradictory.
    """
    if env.IS_LOCAL.get() == "1":
        return Job()
    servers, trainers = _server_endpoints(), env.TRAINER_ENDPOINTS.get() or ()
    job = _listed_job(servers, trainers) if servers or trainers else _unlisted_job()
    if env.IS_LOCAL and not (job.server_endpoints or job.trainer_endpoints):
        env.SERVER_HOSTS.require(env.IS_LOCAL)
    return job


def job_among(nodes: list[Node], endpoint: str) -> Job:
    """The job that the nodes form, for their process at `endpoint`."""
    servers = parse_endpoints(server for node in nodes for server in node.servers)
    trainers = parse_endpoints(trainer for node in nodes for trainer in node.trainers)
    if not trainers:
        raise ValueError(f"The job has {len(servers)} servers, but no trainer.")
    is_server = endpoint in servers
    trainer_id = 0 if is_server else trainers.index(endpoint)
    return Job(is_server, trainer_id, len(trainers), trainers, servers, endpoint)


def environment_for(job: Job) -> dict[str, str]:
    """This process's environment, with `job` in it under every name that scripts read."""
    host, port = split_endpoint(job.endpoint)
    facts: dict[object, object] = {
        env.ROLE: "PSERVER" if job.is_server else "TRAINER",
        env.HOST: host,
        env.ENDPOINT: job.endpoint,
        env.TRAINER_ID: job.trainer_id,
        env.TRAINER_COUNT: job.trainer_count,
        env.TRAINER_ENDPOINTS: ",".join(job.trainer_endpoints),
    }
    if job.server_endpoints:
        hosts, ports = zip(*map(split_endpoint, job.server_endpoints))
        facts |= {env.IS_LOCAL: 0, env.SERVER_ENDPOINTS: ",".join(job.server_endpoints)}
        if len(set(ports)) == 1:  # The older sets cannot describe any other job.
            facts |= {env.SERVER_HOSTS: ",".join(hosts), env.SERVER_PORT: ports[0]}
        elif job.is_server:
            facts[env.SERVER_PORT] = port

    variables = dict(os.environ)
    for setting in env.PER_PROCESS:
        for name in setting.names:
            variables.pop(name, None)
            if setting in facts:
                variables[name] = str(facts[setting])
    return variables


def _server_endpoints() -> tuple[str, ...]:
    listed, hosts = env.SERVER_ENDPOINTS.get(), env.SERVER_HOSTS.get()
    if not hosts:
        return listed or ()
    if listed:
        if hosts != tuple(split_endpoint(endpoint)[0] for endpoint in listed):
            raise ValueError(
                f"{env.SERVER_HOSTS} and {env.SERVER_ENDPOINTS} contradict each other."
            )
        return listed
    port = env.SERVER_PORT.get() or _DEFAULT_SERVER_PORT
    if len(set(hosts)) < len(hosts) or any(host.count(":") == 1 for host in hosts):
        raise ValueError(f"{env.SERVER_HOSTS} must list different hosts, without ports.")
    return tuple(join_endpoint(host, port) for host in hosts)


def _listed_job(servers: tuple[str, ...], trainers: tuple[str, ...]) -> Job:
    server_list = env.SERVER_ENDPOINTS or env.SERVER_HOSTS
    reason = server_list or env.TRAINER_ENDPOINTS
    rank, size = env.scheduler()
    if env.TRAINER_ID or servers or not rank:
        rank, size = env.TRAINER_ID, env.TRAINER_COUNT
    count = len(trainers) or size.require(reason)
    if size.get() not in (None, count):
        raise ValueError(f"{size} and {env.TRAINER_ENDPOINTS} contradict each other.")

    if env.ROLE.get() == "PSERVER":
        if not servers:
            env.SERVER_ENDPOINTS.require(env.ROLE)
        endpoint = env.ENDPOINT.get() or join_endpoint(
            env.HOST.require(env.ROLE), env.SERVER_PORT.get() or _DEFAULT_SERVER_PORT
        )
        if endpoint not in servers:
            source = env.ENDPOINT or f"{env.HOST} and {env.SERVER_PORT}"
            raise ValueError(
                f"This server's endpoint is {endpoint}, from {source}. It is not in {server_list}."
            )
        return Job(True, 0, count, trainers, servers, endpoint)

    index = rank.require(reason) if count > 1 else rank.get() or 0
    if index >= count:
        raise ValueError(f"{rank} must be below {count}, from {size or env.TRAINER_ENDPOINTS}.")
    endpoint = trainers[index] if trainers else ""
    if trainers and env.ENDPOINT.get() not in (None, endpoint):
        raise ValueError(f"{env.ENDPOINT} is not entry {index} of {env.TRAINER_ENDPOINTS}.")
    return Job(False, index, count, trainers, servers, endpoint)


def _unlisted_job() -> Job:
    rank, size = env.scheduler()
    if not size:
        rank, size = env.TRAINER_ID, env.TRAINER_COUNT
    count, index = size.get() or 1, rank.get()
    is_server = env.ROLE.get() == "PSERVER"
    if index is not None and index >= count:
        if not size:
            size.require(rank)
        raise ValueError(f"{rank} must be below {size}.")
    if count == 1:
        if is_server:
            env.SERVER_ENDPOINTS.require(env.ROLE)
        return Job()
    if not env.MASTER:
        raise ValueError(
            f"{size} describes a job, but not where its processes are. Set PADDLE_MASTER, "
            "PADDLE_TRAINER_ENDPOINTS or PADDLE_PSERVERS_IP_PORT_LIST."
        )
    # A PaddleJob gives no ranks, and sets PADDLE_SERVER_NUM on its servers alone.
    is_server |= (index or 0) < (env.SERVER_NUM.get() or 0)
    meeting = Meeting(env.MASTER.require(size), env.JOB_ID.get() or "", count)
    return _met_job(meeting, index, env.HOST.get(), is_server)


@cache
def _met_job(meeting: Meeting, rank: int | None, host: str | None, is_server: bool) -> Job:
    nodes, position = meeting.attend(rank, host, int(is_server), int(not is_server))
    [endpoint] = nodes[position].servers + nodes[position].trainers
    return job_among(nodes, endpoint)
