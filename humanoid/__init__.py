"""The vocabulary: H-Anim's joints, skeletons, poses, motions and observations. No I/O.

One convention holds everywhere, H-Anim's: metres, seconds and radians; +Y up, +Z the figure's forward, +X its left;
the floor at Y = 0. Zero rotations give the default pose: standing, arms down, palms towards the thighs.
"""
