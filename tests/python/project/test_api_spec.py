"""Nothing that tools/api.spec promises goes away."""

import pytest

import api_spec


def test_the_public_surface_is_kept():
    promised = api_spec.SPEC.read_text().splitlines()
    assert set(promised) > {
        "operator mul",
        "flag FLAGS_check_nan_inf",
        "environment PADDLE_DATA_HOME",
        "environment PADDLE_MAX_RESTART",
        "environment PSERVERS",
        "command paddle explain --shape",
        "command paddle.distributed.launch --nproc_per_node",
        "c++ paddle_infer::Predictor::Run() -> bool",
    }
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


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("void SetModel(const std::string& model_dir)", "void SetFolder(const std::string& path)"),
        ("void SwitchIrDebug(bool = true)", "void SwitchIrDebug(bool)"),
        ("bool use_xpu() const", "bool use_xpu()"),
        ("  // Other engines.", " private:  //"),
        ("kNHWC, kNCHW", "kNCHW"),
        ("int device = 0;", "int gpu = 0;"),
        ("using paddle::INT8;", ""),
        ("using PrecisionType =", "using Precision ="),
    ],
)
def test_a_change_to_the_header_is_reported(tmp_path, old, new):
    changed = tmp_path / "changed.h"
    changed.write_text(api_spec.HEADER.read_text().replace(old, new))
    before, after = (
        [f"c++ {declaration}" for declaration in api_spec.declarations_in(header)]
        for header in (api_spec.HEADER, changed)
    )
    assert list(api_spec.breaks(before, after))
