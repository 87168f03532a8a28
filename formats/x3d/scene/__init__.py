"""X3D and VRML97 scenes as graphs of nodes: reading them as data, and writing them as X3D 4."""
