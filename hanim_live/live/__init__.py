"""The work of `live` and `demo`."""
