"""Pictures from cameras, streams and files."""
