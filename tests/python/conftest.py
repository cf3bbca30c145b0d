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


@pytest.fixture
def set_flags():
    """Sets flags until the end of the test: `set_flags(FLAGS_check_nan_inf=True)`."""
    originals = {}

    def set_for_test(**flags):
        originals.update(fluid.get_flags(list(flags.keys() - originals.keys())))
        fluid.set_flags(flags)

    yield set_for_test
    fluid.set_flags(originals)
