import subprocess
import sys

import pytest

SCRIPT = """
import threading, time
from paddle import fluid

{build}
exe = fluid.Executor(fluid.CPUPlace())

def work():
    while True:
        exe.run(fetch_list=[result])

threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)
"""

SHORT_RUNS = "result = fluid.layers.uniform_random([200, 200])"
ONE_ENDLESS_RUN = """
start = fluid.layers.zeros([1], "int64")
[result] = fluid.layers.while_loop(lambda i: i >= 0, lambda i: i + 1, [start])
"""


@pytest.mark.parametrize("build", [SHORT_RUNS, ONE_ENDLESS_RUN], ids=["short", "endless"])
def test_exiting_while_a_daemon_thread_runs_is_clean(build):
    command = [sys.executable, "-c", SCRIPT.format(build=build)]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert (ended.returncode, ended.stderr) == (0, "")
