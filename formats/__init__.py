"""Motions, figures and takes to and from files. One module a format."""
