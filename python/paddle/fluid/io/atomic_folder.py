"""Replacing several files of a folder as one step.

A save writes its files into a staging folder inside the target, and syncs them. Renaming that to
the committed folder is the step. The files then move into place, where every tool finds them. If
the process dies among the moves, a reader takes each file from the committed folder while it is
still there, and the next save finishes moving. A lock on the folder keeps saves and loads apart.
"""

import fcntl
import os
import shutil
import threading
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeAlias

from paddle.fluid import _core, core
from paddle.fluid.io.file_kinds import describe_file

__all__ = ["PathLike", "Snapshot", "Writer", "snapshot", "sync_folder", "write_files"]

PathLike: TypeAlias = str | os.PathLike[str]
Writer: TypeAlias = Callable[[IO[bytes]], object]

_STAGING = _core.STAGING_FOLDER
_COMMITTED = _core.COMMITTED_FOLDER

# Threads and their folders. One that locked its folder again would wait for itself.
_lock_holders: set[tuple[int, Path]] = set()


def write_files(folder: Path, files: Mapping[str, Writer]) -> None:
    """Writes all of `files`, by their names relative to `folder`, or none of them."""
    for name in files:
        _check_target(folder, name, files)
    _make_folder(folder)
    staging = folder / _STAGING
    with _locked(folder, fcntl.LOCK_EX):
        _move_into_place(folder)
        if staging.exists():
            shutil.rmtree(staging)
        try:
            _stage(staging, files)
            staging.rename(folder / _COMMITTED)
        except BaseException as error:
            shutil.rmtree(staging, ignore_errors=True)
            if isinstance(error, OSError) and error.errno and not error.filename:
                error.filename = str(folder)  # A failed write does not say which disk is full.
            raise
        _move_into_place(folder)


@dataclass(frozen=True)
class Snapshot:
    """A folder's files as the last committed save left them."""

    folder: Path

    def path(self, name: str) -> Path:
        """Where to read the file `name`, whether or not there is one."""
        return _core.saved_file(self.folder, os.fsencode(name))

    def has(self, name: str) -> bool:
        return self.path(name).is_file()

    def names(self) -> list[str]:
        """Every file, those of subfolders too."""
        return sorted({*_files_under(self.folder), *_files_under(self.folder / _COMMITTED)})


@contextmanager
def snapshot(folder: Path) -> Iterator[Snapshot]:
    """Holds off saves to `folder` inside the block. It needs no write access."""
    if folder.is_file():
        raise core.FileError(
            f"Cannot load from {folder.absolute()}, which is a file, not a folder. "
            f"It looks like {describe_file(folder)}."
        )
    if not folder.is_dir():
        raise core.FileError(f"Cannot load from {folder.absolute()}, which does not exist.")
    with _locked(folder, fcntl.LOCK_SH):
        yield Snapshot(folder)


def _check_target(folder: Path, name: str, names: Container[str]) -> None:
    """Refuses now what would leave the folder, or would fail after the commit."""
    _core.check_saved_name(os.fsencode(name))
    target = folder / name
    if target.is_dir():
        raise core.FileError(f"Cannot save {str(target)!r}, since a folder has that name.")
    for parent in Path(name).parents[:-1]:
        if str(parent) in names:
            raise core.InvalidArgumentError(
                f"Cannot save both {str(parent)!r} and {name!r}, which needs it as a folder. "
                "Rename one, or keep all variables in one file by giving a file name."
            )
        if (folder / parent).is_symlink() or (folder / parent).is_file():
            raise core.FileError(
                f"Cannot save {str(target)!r}: {str(parent)!r} is a link or a file."
            )


def _stage(staging: Path, files: Mapping[str, Writer]) -> None:
    staging.mkdir()
    for name, write in files.items():
        (staging / name).parent.mkdir(parents=True, exist_ok=True)
        with (staging / name).open("xb") as file:
            write(file)
            file.flush()
            os.fsync(file.fileno())
    for subfolder, _, _ in os.walk(staging):
        sync_folder(Path(subfolder))


def _move_into_place(folder: Path) -> None:
    committed = folder / _COMMITTED
    if not committed.exists():
        return
    sync_folder(folder)
    names = _files_under(committed)
    # The old files go first, so a tool that knows nothing of this protocol may find a file missing,
    # but never old ones beside new ones. The first is replaced in one step.
    for name in names[1:]:
        (folder / name).unlink(missing_ok=True)
    for name in names:
        _make_folder((folder / name).parent)
        (committed / name).replace(folder / name)
    for parent in {(folder / name).parent for name in names}:
        sync_folder(parent)
    shutil.rmtree(committed)


def _files_under(folder: Path) -> list[str]:
    names = []
    for parent, subfolders, files in os.walk(folder):
        subfolders[:] = set(subfolders) - {_STAGING, _COMMITTED}
        names += [os.path.relpath(os.path.join(parent, name), folder) for name in files]
    return sorted(names)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync_folder(folder.parent)


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def sync_folder(folder: Path) -> None:
    """Makes the names in `folder` survive a power cut."""
    with _opened(folder) as descriptor:
        os.fsync(descriptor)


@contextmanager
def _locked(folder: Path, mode: int) -> Iterator[None]:
    holder = (threading.get_ident(), folder.resolve())
    if holder in _lock_holders:
        raise core.PreconditionNotMetError(
            f"This thread is in the middle of a save or load in {folder}. A signal handler should "
            "set a flag for the training loop, or save to another folder."
        )
    with _opened(folder) as descriptor:
        try:
            _lock_holders.add(holder)
            fcntl.flock(descriptor, mode)
            yield
        finally:
            fcntl.flock(descriptor, fcntl.LOCK_UN)  # A fork meanwhile would hold it past the close.
            _lock_holders.discard(holder)
