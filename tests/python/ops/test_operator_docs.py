import runpy
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


def test_reference_is_current():
    generator = runpy.run_path(str(ROOT / "tools/generate_reference"))
    assert generator["PAGE"].read_text() == generator["page"](), "run tools/generate_reference"
