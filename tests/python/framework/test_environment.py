import os
import subprocess
import sys

import pytest

import paddle
from paddle import fluid
from paddle.installation import refuse_paddlepaddle


def test_versions_are_compared_as_numbers():
    assert paddle.__version__ == "1.8.5"
    fluid.require_version("1.7.1")
    fluid.require_version("1", "1.10")
    for bounds in (["1.10"], ["1.8.5.1"], ["1.6", "1.8"]):
        with pytest.raises(RuntimeError, match=r"implements the API of 1\.8\.5"):
            fluid.require_version(*bounds)
    with pytest.raises(ValueError, match="latest"):
        fluid.require_version("latest")


def test_flags_are_set_and_read():
    name = "FLAGS_check_nan_inf"
    for value in (True, False):
        fluid.set_flags({name: value})
        assert fluid.get_flags(name) == fluid.get_flags([name]) == {name: value}
    with pytest.raises(ValueError, match="FLAGS_no_such_thing"):
        fluid.get_flags("FLAGS_no_such_thing")
    with pytest.raises(ValueError, match="perhaps"):
        fluid.set_flags({name: "perhaps"})


def test_flags_come_from_the_environment():
    script = "from paddle import fluid; print(*fluid.get_flags('FLAGS_check_nan_inf').values())"
    environment = os.environ | {"FLAGS_check_nan_inf": "1"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == b"True\n"


def test_places(monkeypatch):
    monkeypatch.setenv("CPU_NUM", "3")
    assert (len(fluid.cpu_places()), len(fluid.cpu_places(2))) == (3, 2)
    with pytest.raises(TypeError, match="place"):
        fluid.Executor("cpu")


@pytest.mark.parametrize("name", ["paddlepaddle", "paddlepaddle_gpu"])
def test_sharing_an_environment_with_paddlepaddle_is_refused(name, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "paddlenlp-2.0.dist-info").mkdir()
    refuse_paddlepaddle()
    (tmp_path / f"{name}-2.6.2.dist-info").mkdir()
    with pytest.raises(ImportError, match=f"pip uninstall {name} refluid"):
        refuse_paddlepaddle()
