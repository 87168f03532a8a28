"""Whatever a user can name as a source, opened and read."""
