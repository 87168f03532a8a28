"""Joints and poses that other programs and computers send us. docs/network.md has the wire formats."""
