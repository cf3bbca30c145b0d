import pytest

from paddle import fluid


@pytest.fixture(autouse=True)
def fresh_defaults():
    """Gives each test its own default programs, scope and name counters."""
    with (
        fluid.program_guard(fluid.Program(), fluid.Program()),
        fluid.scope_guard(fluid.Scope()),
        fluid.unique_name.guard(),
    ):
        yield


@pytest.fixture
def exe():
    return fluid.Executor(fluid.CPUPlace())
