"""Jobs of several processes: starting them, and finding this process's part in one."""

from paddle.distributed.job import Job, current_job

__all__ = ["Job", "current_job"]
