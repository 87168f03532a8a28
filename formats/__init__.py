"""Motions, figures and takes to and from files. Each format has a folder, with its reader beside its writer."""
