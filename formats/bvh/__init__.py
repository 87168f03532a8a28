"""Biovision BVH."""
