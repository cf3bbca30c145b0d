"""The benchmarks still run, here at a small size."""

import pytest

import server_steps


@pytest.mark.slow
def test_both_print_their_tables(capsys, set_flags):
    set_flags(FLAGS_paddle_num_threads=1)  # The benchmark sets it, so this restores it.
    server_steps.main(["--rounds=1", "--layers=1", "--rows=2000"])
    output = capsys.readouterr().out
    assert "| A whole sync step |" in output and "| lazy Adam |" in output
