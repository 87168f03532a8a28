"""Reproduces the figures in docs/measurements.md. It is not installed."""
