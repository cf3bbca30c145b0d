"""Checks, on import, that nothing else in the environment owns the `paddle` package.

Both `paddle` and `paddle.fluid` import it, since a later install may overwrite either one's file.
"""

import os
import sys
from glob import glob

__all__ = ["refuse_paddlepaddle"]


def refuse_paddlepaddle() -> None:
    """Raises if Baidu's distribution is installed: the two overwrite each other's files."""
    # importlib.metadata would take longer to import than all of paddle.fluid's own modules.
    for folder in sys.path:
        for record in glob("paddlepaddle*-info", root_dir=folder):
            name = record.split("-")[0]
            raise ImportError(
                f"Refluid and {name} both install the package `paddle`, and "
                f"{os.path.join(folder, record)} shows that {name} is in this environment. "
                f"Use another environment, or run `pip uninstall {name} refluid` and then "
                "install only one of them."
            )


refuse_paddlepaddle()
