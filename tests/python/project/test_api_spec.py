"""Nothing that tools/api.spec promises goes away."""

import pytest

import api_spec


def test_the_public_surface_is_kept():
    promised = api_spec.SPEC.read_text().splitlines()
    assert {"flag FLAGS_check_nan_inf", "environment PADDLE_DATA_HOME"} < set(promised)
    found = list(api_spec.breaks(promised, api_spec.current_entries()))
    assert not found, "If this is meant, run: .venv/bin/python tools/api_spec.py --update"


@pytest.mark.parametrize(
    "entry", ["f(x, size=1)", "f(x, size=1, name=None)", "f(x, size=1, *, a=2, **options)"]
)
def test_additions_are_compatible(entry):
    assert not list(api_spec.breaks(["f(x, size=1)"], [entry, "g()"]))


@pytest.mark.parametrize(
    "entry",
    [
        "g(x, size=1)",
        "f",
        "f(x)",
        "f(y, size=1)",
        "f(x, size)",
        "f(x, size=10)",
        "f(x, name=None, size=1)",
        "f(x, *, size=1)",
        "f(x, size=1, *, name)",
    ],
)
def test_other_changes_are_reported(entry):
    [found] = api_spec.breaks(["f(x, size=1)"], [entry])
    assert found.startswith(("f is gone", "f changed from (x, size=1)"))
