"""What a script can ask of the installation: flags, devices and the version."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from paddle import version
from paddle.fluid import _core, core
from paddle.fluid.framework.variable import as_list


def get_flags(flags: str | Sequence[str]) -> dict[str, bool | int | float | str]:
    """The values of the named flags, such as "FLAGS_check_nan_inf"."""
    return {name: _core.get_flag(name) for name in as_list(flags)}


def set_flags(flags: Mapping[str, bool | int | float | str]) -> None:
    """Sets flags by name, as in `set_flags({"FLAGS_check_nan_inf": True})`."""
    for name, value in flags.items():
        _core.set_flag(name, str(int(value) if isinstance(value, bool) else value))


def cpu_places(device_count: int | None = None) -> list[core.CPUPlace]:
    """`device_count` CPU places; by default CPU_NUM of them, or one."""
    if device_count is None:
        text = os.environ.get("CPU_NUM", "1").strip()
        if not text.isdecimal() or int(text) < 1:
            raise ValueError(f"CPU_NUM must be a number of places, from 1, but is {text!r}.")
        device_count = int(text)
    return [core.CPUPlace() for _ in range(device_count)]


def cuda_places(device_ids: int | Sequence[int] | None = None) -> list[core.CUDAPlace]:
    """A place for each of the GPUs; by default for FLAGS_selected_gpus, or else for all."""
    if device_ids is None:
        return core.CUDAPlace._selected()
    return [core.CUDAPlace(index) for index in as_list(device_ids)]


def cuda_pinned_places(device_count: int | None = None) -> list[core.CUDAPinnedPlace]:
    """`device_count` pinned places; by default one for each of `cuda_places()`."""
    return [core.CUDAPinnedPlace()] * (len(cuda_places()) if device_count is None else device_count)


@contextmanager
def device_guard(device: str | None = None) -> Iterator[None]:
    """A hint, and ignored: ops run on the executor's place."""
    if device not in (None, "", "cpu", "gpu"):
        raise ValueError(f"device is {device!r}, but must be 'cpu', 'gpu' or None.")
    yield


def in_dygraph_mode() -> bool:
    """Always false: programs are static graphs."""
    return False


def require_version(min_version: str, max_version: str | None = None) -> None:
    """Raises unless the Fluid API's version, 1.8.5, lies in the range."""
    ours = _parse_version(version.full_version)
    highest = ours if max_version is None else _parse_version(max_version)
    if not _parse_version(min_version) <= ours <= highest:
        wanted = f"{min_version} to {max_version}" if max_version else f"{min_version} or later"
        raise RuntimeError(
            f"This script needs PaddlePaddle {wanted}, "
            f"but Refluid implements the API of {version.full_version}."
        )


def _parse_version(text: str) -> list[int]:
    if not re.fullmatch(r"\d+(\.\d+){0,3}", text):
        raise ValueError(f"A version looks like '1.8' or '1.8.5', but got {text!r}.")
    return [*map(int, text.split(".")), 0, 0, 0][:4]
