import pytest
from job_support import Cluster


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def shared_cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("logs")) as cluster:
        yield cluster


@pytest.fixture
def pool(shared_cluster):
    """Six processes that outlive a test which closes its job, since starting them is slow."""
    processes = shared_cluster.processes
    while len(processes) < 6:
        shared_cluster.process()
    yield processes
    if any(process.pending for process in processes):
        shared_cluster.__exit__()
        processes.clear()
