"""One script body for local runs, parameter servers and collectives."""

from importlib import import_module
from typing import Any

from paddle.distributed import current_job

__all__ = ["fleet_from_environment"]


def fleet_from_environment() -> Any:
    """The initialized fleet for this process's job. A local run is a collective job of one."""
    has_servers = bool(current_job().server_endpoints)
    module = "parameter_server.distribute_transpiler" if has_servers else "collective"
    fleet = import_module(f"paddle.fluid.incubate.fleet.{module}").fleet
    fleet.init()
    return fleet
