"""The part of tools/gpu_check that decides verdicts."""

import sys
import time

from gpu_bundle.steps import Step, run_steps


def python(code):
    return [sys.executable, "-c", code]


def test_each_way_to_fail_has_its_verdict_and_a_hang_ends_at_the_deadline(tmp_path):
    steps = [
        Step("good", python("print('3 passed')"), " passed"),
        Step("skipped", python("print('3 skipped')"), " passed"),
        Step("bad", python("exit(3)")),
        Step("absent", ["no-such-program"]),
        Step("stuck", python("import time; time.sleep(600)")),
    ]
    outcomes = run_steps(steps, tmp_path, time.monotonic() + 3)
    assert [outcome.verdict for outcome in outcomes] == [
        "passed",
        "did not print ' passed'",
        "failed with status 3",
        "no-such-program is not installed",
        "ran out of time",
    ]
    assert (tmp_path / "good.log").read_text() == "3 passed\n"
