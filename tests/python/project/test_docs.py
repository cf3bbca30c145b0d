"""The docs' examples run, and what the docs point to exists. CONTRIBUTING.md has the rules."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import api_spec

ROOT = Path(__file__).resolve().parents[3]
PAGES = sorted(
    str(path.relative_to(ROOT))
    for pattern in ("*.md", "docs/**/*.md", "examples/**/*.md", "tests/*.md")
    for path in ROOT.glob(pattern)
)
BLOCK = re.compile(
    r"(?:`(?P<quoted>[\w/]+\.(?:cc|py))`:\n\n)?^```(?P<kind>.*)\n(?P<code>(?s:.*?))^```$", re.M
)
SAVED_AS = re.compile(r"(?:#|//) (\w+\.(?:py|cc))\n")
PRINTED = re.compile(r"(?:print[(_]|cout).*  (?:#|//) (.*)")
SOURCE_PATH = re.compile(r"(?<![\w/.-])(?:docs|examples|paddle|python|tests|tools)/[\w/.-]*[\w*]")


# For the pages whose examples assume a model.
PREAMBLES = {
    "docs/performance.md": """
import numpy as np
from paddle import fluid
loss = fluid.layers.mean(fluid.data("x", [None]))
exe, batches = fluid.Executor(fluid.CPUPlace()), [{"x": np.ones(3, "float32")}]
""",
}


def text_of(page):
    return (ROOT / page).read_text()


def prose_of(page):
    return BLOCK.sub("", text_of(page))


def examples_of(page):
    return [
        block
        for block in BLOCK.finditer(text_of(page))
        if block["kind"] in ("python", "cpp", "sh run") and not block["quoted"]
    ]


def links_of(page):
    """Each relative link's file, and its anchor or ''."""
    for link in re.findall(r"\]\((?!https?:)([^)]*)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        yield (((ROOT / page).parent / path).resolve() if path else ROOT / page), anchor


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [page for page in PAGES if examples_of(page)])
def test_the_examples_run_and_print_what_they_say(page, tmp_path):
    script, expected = ["import subprocess, unittest", PREAMBLES.get(page, "")], []
    for block in examples_of(page):
        code = block["code"]
        expected += PRINTED.findall(code)
        if name := SAVED_AS.match(code):
            (tmp_path / name[1]).write_text(code)
        elif block["kind"] == "sh run":
            script.append(f"subprocess.run(['bash', '-euc', {code!r}], check=True)")
        else:
            script.append(code + "unittest.main()" * ("(OpTest):" in code))
    (tmp_path / "page.py").write_text("\n".join(script))
    (tmp_path / "build").symlink_to(ROOT / "build")

    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        [sys.executable, "page.py"],
        cwd=tmp_path,
        env=os.environ | {"HOME": str(tmp_path), "PATH": path},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    for text in expected:
        assert text in done.stdout


@pytest.mark.parametrize("page", PAGES)
def test_the_other_blocks_are_sound(page):
    for block in BLOCK.finditer(text_of(page)):
        assert block["kind"] in ("python", "cpp", "sh", "sh run", "text"), block[0]
        if block["kind"] == "sh":
            subprocess.run(["bash", "-n", "-c", block["code"]], check=True)
        elif block["quoted"]:
            assert " ".join(block["code"].split()) in " ".join(text_of(block["quoted"]).split())


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in links_of(page):
        assert path.exists()
        assert not anchor or anchor in anchors_of(path), f"{path}#{anchor}"


def test_every_page_is_reached_from_the_readme():
    reached = [ROOT / "README.md"]
    for page in reached:
        reached += {path for path, _ in links_of(page) if path.suffix == ".md"} - set(reached)
    assert set(reached) == {ROOT / page for page in PAGES}


def test_the_files_that_the_docs_name_exist():
    named = {(page, path) for page in PAGES for path in SOURCE_PATH.findall(text_of(page))}
    assert len(named) > 50
    assert [(page, path) for page, path in sorted(named) if not any(ROOT.glob(path))] == []


def test_the_pages_that_the_code_names_exist():
    sources = [
        path
        for folder in ("cmake", "examples", "paddle", "python", "tools")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in ("", ".cc", ".cmake", ".h", ".py", ".sh", ".txt") and path.is_file()
    ]
    named = {page for path in sources for page in re.findall(r"docs/[\w/-]+\.md", path.read_text())}
    assert named
    assert named <= set(PAGES)


def test_every_flag_and_environment_variable_is_described():
    words = set(re.findall(r"\w+", " ".join(text_of(page) for page in PAGES)))
    names = re.findall(r"^(?:flag|environment) (?:FLAGS_)?(\w+)", api_spec.SPEC.read_text(), re.M)
    assert len(names) > 30
    assert [name for name in names if not {name, f"FLAGS_{name}"} & words] == []
