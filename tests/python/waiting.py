"""Waiting for other processes, on a machine that may be very busy."""

import time

PATIENCE = 240  # Seconds. Only a hang takes as long.


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
