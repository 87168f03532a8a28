"""Sensors and sensor files become `Observation`s. One module a source."""
