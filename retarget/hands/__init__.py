"""Fingers and palms from a tracked hand's points."""
