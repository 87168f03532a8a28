"""X3D and VRML97: scenes, the H-Anim figures in them, and their motions."""
