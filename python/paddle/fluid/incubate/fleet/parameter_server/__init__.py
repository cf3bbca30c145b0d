"""`fleet` for jobs with parameter servers."""

__all__ = ["distribute_transpiler"]
