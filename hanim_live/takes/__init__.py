"""Takes, solved and edited."""
