"""Several people in one space."""
