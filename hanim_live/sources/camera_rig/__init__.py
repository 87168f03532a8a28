"""Several calibrated cameras as one source."""
