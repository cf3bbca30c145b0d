"""The cache of downloaded files, and data sets split over files. The name is Fluid's."""

import glob
import hashlib
import os
import pickle
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from paddle.batch import batch
from paddle.reader.decorator import Reader
from paddle.utils import array_pickle

__all__ = ["DATA_HOME", "cluster_files_reader", "download", "md5file", "split"]

DATA_HOME = os.path.expanduser(os.environ.get("PADDLE_DATA_HOME") or "~/.cache/paddle/dataset")

_CHUNK_BYTES = 1 << 16
_TIMEOUT_SECONDS = 30.0


def md5file(fname: str | os.PathLike[str]) -> str:
    """The MD5 of a file, in hexadecimal."""
    digest = hashlib.md5(usedforsecurity=False)
    with open(fname, "rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
    return digest.hexdigest()


def download(url: str, module_name: str, md5sum: str, save_name: str | None = None) -> str:
    """The path of a file in the cache, which is fetched and checked unless it is there already."""
    path = Path(DATA_HOME, module_name, save_name or url.split("/")[-1])
    if path.exists():
        return str(path)

    from http.client import HTTPException

    path.parent.mkdir(parents=True, exist_ok=True)
    # Whatever has the final name is trusted, so the file gets it only when it is whole.
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    try:
        _fetch(url, partial, title=path.name)
        if (actual := md5file(partial)) != md5sum:
            raise OSError(f"its MD5 is {actual}, but should be {md5sum}")
        partial.replace(path)
    except (OSError, HTTPException) as error:
        raise OSError(
            f"Could not download {url}: {error}.\n"
            f"Get that file another way, and put it at {path}\n"
            "(PADDLE_DATA_HOME moves the cache)."
        ) from None
    finally:
        partial.unlink(missing_ok=True)
    return str(path)


def _fetch(url: str, path: Path, title: str) -> None:
    from urllib.request import urlopen

    from tqdm import tqdm

    with urlopen(url, timeout=_TIMEOUT_SECONDS) as response, path.open("wb") as file:
        size = int(response.headers.get("Content-Length", 0))
        with tqdm(desc=title, total=size or None, unit="B", unit_scale=True) as progress:
            while chunk := response.read(_CHUNK_BYTES):
                progress.update(file.write(chunk))
        if file.tell() < size:
            raise OSError(f"the connection closed after {file.tell()} of {size} bytes")
        file.flush()
        os.fsync(file.fileno())


def split(
    reader: Reader,
    line_count: int,
    suffix: str = "%05d.pickle",
    dumper: Callable[[Any, IO[bytes]], None] = pickle.dump,
) -> None:
    """Writes lists of `line_count` samples to the files `suffix % 0`, `suffix % 1` and so on."""
    for index, samples in enumerate(batch(reader, line_count)()):
        with open(suffix % index, "wb") as file:
            dumper(samples, file)


def cluster_files_reader(
    files_pattern: str,
    trainer_count: int,
    trainer_id: int,
    loader: Callable[[IO[bytes]], Any] = array_pickle.load,
) -> Reader:
    """A reader of one trainer's share of the files that `split` wrote."""
    if not 0 <= trainer_id < trainer_count:
        raise ValueError(f"trainer_id {trainer_id} is outside [0, {trainer_count}).")

    def samples() -> Iterator[Any]:
        paths = sorted(glob.glob(files_pattern))
        if not paths:
            raise FileNotFoundError(f"No file matches {files_pattern}.")
        for path in paths[trainer_id::trainer_count]:
            with open(path, "rb") as file:
                yield from loader(file)

    return samples
