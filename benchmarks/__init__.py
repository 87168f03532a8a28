"""Reproduces the figures in docs/figures.md. It is not installed."""
