"""Autodesk's FBX."""
