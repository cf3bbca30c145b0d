"""What the kinds of fleet share."""

__all__ = ["fleet_base", "mode", "role_maker"]
