"""What building and developing the project needs. None of it is installed."""
