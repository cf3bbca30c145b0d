"""The Fluid release whose API this package implements. Scripts test it to choose a code path."""

__all__ = ["commit", "full_version", "major", "minor", "patch", "rc"]

full_version = "1.8.5"
major, minor, patch = full_version.split(".")
rc = "0"
commit = "refluid"
