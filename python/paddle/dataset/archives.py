"""Opening the files of data sets, with errors that say which file is at fault."""

import pickle
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO

__all__ = ["members", "reading"]


@contextmanager
def reading(path: str) -> Iterator[None]:
    """Turns whatever is wrong with the file's contents into a ValueError that names it."""
    import gzip
    import tarfile

    damage = (EOFError, gzip.BadGzipFile, pickle.UnpicklingError, tarfile.TarError, zlib.error)
    try:
        yield
    except (ValueError, *damage) as error:
        raise ValueError(
            f"Cannot read {path}: {error}.\nReplace the file, or delete it to download it again."
        ) from error


def members(path: str, name: str) -> Iterator[IO[bytes]]:
    """The files of a tar archive whose names start with `name`, in any of its folders."""
    import tarfile

    found = False
    with tarfile.open(path) as archive:
        for member in archive:
            wanted = PurePosixPath(member.name).name.startswith(name)
            if wanted and (file := archive.extractfile(member)):
                found = True
                yield file
    if not found:
        raise ValueError(f"the archive has no file called {name}")
