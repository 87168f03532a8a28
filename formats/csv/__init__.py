"""A motion as a table."""
