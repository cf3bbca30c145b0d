"""Rewrites the list of Fluid's names that Refluid lacks, in docs/reference/compatibility.md."""

from pathlib import Path

from paddle.commands.check import missing_part
from paddle.missing import fluid_signatures

PAGE = Path(__file__).resolve().parents[1] / "docs/reference/compatibility.md"
MARK = "<!-- tools/missing_names.py writes the rest of this page. -->\n"


def listing() -> str:
    """A table with a row for each module or class. A missing one stands for all that it holds."""
    missing = set(filter(None, map(missing_part, fluid_signatures())))
    rows: dict[str, list[str]] = {}
    for name in sorted(missing):
        owner, _, member = name.rpartition(".")
        if f"{owner.rpartition('.')[0]}.{member}" in missing:
            continue  # It is listed under its shorter name.
        rows.setdefault(owner.replace("paddle.fluid", "fluid"), []).append(f"`{member}`")
    lines = [f"| `{owner}` | {', '.join(members)} |\n" for owner, members in sorted(rows.items())]
    return "".join([MARK, "\n| In | Missing |\n|---|---|\n", *lines])


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text().partition(MARK)[0] + listing())
