"""Markerless systems such as Theia3D write each segment's pose, as C3D's rotations. Here those become points."""

import numpy as np

from humanoid.arrays import Floats

_THIGH_M = 0.42  # Of the adult whom the places below fit.
# Each point's segment and its place there in metres, for the left side. A segment's origin is at its upper joint, and
# in the anatomical pose, with the palms forward, its X points right, Y forward and Z up.
_POINTS = {
    "hjc": ("l_thigh", (0, 0, 0)),
    "kjc": ("l_shank", (0, 0, 0)),
    "ajc": ("l_foot", (0, 0, 0)),
    "toe": ("l_toes", (0, 0, 0)),
    "sjc": ("l_uarm", (0, 0, 0)),
    "ejc": ("l_larm", (0, 0, 0)),
    "radial_styloid": ("l_hand", (-0.03, 0, 0)),
    "ulnar_styloid": ("l_hand", (0.03, 0, 0)),
    "hand": ("l_hand", (0, 0, -0.07)),
    "asis": ("pelvis", (-0.12, 0.05, 0.08)),
    "psis": ("pelvis", (-0.05, -0.12, 0.109)),
    "tragion": ("head", (-0.075, 0, 0)),
    "forehead": ("head", (-0.06, 0.07, 0.067)),
}


def points_of(names: list[str], poses: Floats) -> tuple[list[str], Floats]:
    """Labels and (frames, labels, 3) points from (frames, segments, 4, 4) matrices. Unknown segments give origins."""
    by_name = {name.lower().removesuffix("_4x4"): pose for name, pose in zip(names, poses.swapaxes(0, 1), strict=False)}
    if not by_name.keys() >= {"l_thigh", "l_shank"}:
        return names, poses[:, : len(names), :3, 3]
    lengths = np.linalg.norm((by_name["l_thigh"] - by_name["l_shank"])[:, :3, 3], axis=1)
    per_m = float(np.nanmedian(lengths)) / _THIGH_M if np.isfinite(lengths).any() else 0.0
    points = {}
    for side, sign in ("l", 1), ("r", -1):
        for label, (segment, (x, y, z)) in _POINTS.items():
            if (pose := by_name.get(segment.replace("l_", f"{side}_"))) is not None:
                points[f"{side}_{label}"] = pose[:, :3] @ (sign * x * per_m, y * per_m, z * per_m, 1.0)
    return list(points), np.stack(list(points.values()), axis=1)
