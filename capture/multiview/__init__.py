"""One person seen by several calibrated cameras."""
