"""Files from sensors, read as observations."""
