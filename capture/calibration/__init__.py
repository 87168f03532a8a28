"""Where several cameras stand and how their lenses bend."""
