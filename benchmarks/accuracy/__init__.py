"""The accuracy trials. `python -m benchmarks.accuracy --help` says how to run them."""
