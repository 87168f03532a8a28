"""The speed targets. `python -m benchmarks.speed --help` says how to run them."""
