"""What the two commands share."""

import argparse
import sys
from collections.abc import Callable


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1, not {text}")
    return int(text)


def run(main: Callable[[], None]) -> None:
    """Reports a bad file or option in a line, with no traceback."""
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(str(error))
