"""Makes the learned model of human motion. It is not installed."""
