"""`convert` for many inputs: finding them, naming their outputs, sharing out the work and keeping count."""
