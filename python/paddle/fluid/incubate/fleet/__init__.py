"""Fleet: distributed training behind one object, with parameter servers or collectives."""

__all__ = ["automatic", "base", "collective", "parameter_server"]
