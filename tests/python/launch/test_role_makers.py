import numpy as np
import pytest

from paddle import fluid
from paddle.fluid.incubate.fleet.base import role_maker
from paddle.fluid.incubate.fleet.base.role_maker import Role
from paddle.fluid.incubate.fleet.collective import Collective

SERVERS = ["127.0.0.1:1", "127.0.0.1:2"]
JOB = f"PADDLE_PSERVERS_IP_PORT_LIST={','.join(SERVERS)} PADDLE_TRAINERS_NUM=3"


def fleet_with(maker):
    fleet = Collective()
    fleet.init(maker)
    return fleet


@pytest.mark.parametrize("role", [Role.WORKER, Role.SERVER])
def test_the_environment_and_the_arguments_give_one_role(set_variables, role):
    is_server = role == Role.SERVER
    set_variables(f"{JOB} PADDLE_TRAINER_ID=1 POD_IP=127.0.0.1 PADDLE_PORT=2")
    set_variables(f"TRAINING_ROLE={'PSERVER' if is_server else 'TRAINER'}")
    for maker in [
        role_maker.PaddleCloudRoleMaker(),
        role_maker.UserDefinedRoleMaker(1, role, 3, SERVERS),
    ]:
        fleet = fleet_with(maker)
        assert (fleet.is_server(), fleet.is_worker()) == (is_server, not is_server)
        assert (fleet.server_index() if is_server else fleet.worker_index()) == 1
        assert (fleet.worker_num(), fleet.server_num(), fleet.is_first_worker()) == (3, 2, False)
        assert fleet.server_endpoints(to_string=True) == "127.0.0.1:1,127.0.0.1:2"


def test_a_process_outside_any_job_is_the_only_worker():
    fleet = fleet_with(None)
    assert fleet.is_first_worker() and fleet.worker_num() == 1
    total = np.zeros(2)
    fleet.all_reduce_worker(np.array([1.0, 2.0]), total)
    assert total.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("files", "shares"), [("abcde", ["ab", "cd", "e"]), ("ab", ["a", "b", ""])]
)
def test_files_are_split_into_runs(files, shares):
    makers = [role_maker.UserDefinedRoleMaker(i, Role.WORKER, 3, SERVERS) for i in range(3)]
    assert ["".join(fleet_with(maker).split_files(list(files))) for maker in makers] == shares


def test_mistakes_are_named(set_variables):
    with pytest.raises(fluid.core.PreconditionNotMetError, match=r"Call fleet\.init first"):
        Collective().worker_index()
    with pytest.raises(ValueError, match=r"current_id must be in \[0, 2\), not 2"):
        role_maker.UserDefinedCollectiveRoleMaker(2, SERVERS)
    with pytest.raises(ValueError, match="server_endpoints must list at least one"):
        role_maker.UserDefinedRoleMaker(worker_num=1)
    set_variables(f"{JOB} PADDLE_TRAINER_ID=1")
    with pytest.raises(ValueError, match="is_collective is set, but the job has the servers"):
        fleet_with(role_maker.PaddleCloudRoleMaker(is_collective=True))
    with pytest.raises(ValueError, match="if PADDLE_TRAINER_ENDPOINTS is set"):
        fleet_with(role_maker.PaddleCloudRoleMaker()).barrier_worker()
