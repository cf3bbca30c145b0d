"""Where a fleet keeps its checkpoints."""

__all__ = ["LocalFS"]


class LocalFS:
    """Any mounted file system. There is no other kind."""
