"""Text for a terminal."""

from humanoid.errors import printable

__all__ = ["printable"]
