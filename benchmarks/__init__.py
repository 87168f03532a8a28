"""Reproduces the numbers in docs/measurements.md. It is not installed."""
