import re
import runpy
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


def test_reference_is_current():
    generator = runpy.run_path(str(ROOT / "tools/generate_reference"))
    assert generator["PAGE"].read_text() == generator["page"](), "run tools/generate_reference"


def test_guide_quotes_the_real_code():
    guide = (ROOT / "docs/adding-an-operator.md").read_text()
    quotes = re.findall(r"`([\w/.]+)`:\n\n```(?:cpp|python)\n(.*?)```", guide, re.DOTALL)
    assert len(quotes) == 4
    for path, code in quotes:
        assert " ".join(code.split()) in " ".join((ROOT / path).read_text().split()), path
