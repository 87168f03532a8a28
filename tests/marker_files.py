"""Markers on a known motion, and the files that optical systems write of them."""

import numpy as np

from humanoid import rotations
from humanoid.joints import JOINTS, SEGMENTS, SIDES
from humanoid.sites import SITES

# Plug-in Gait's labels, with a site or a joint and a place for the left side.
_MIDLINE = {"C7": "cervicale", "CLAV": "suprasternale", "STRN": "substernale", "T10": "spine_1_middle_back"}
_PAIRED = {
    "SHO": "acromion", "ELB": "humeral_lateral_epicondyle", "WRA": "radial_styloid", "WRB": "ulnar_styloid",
    "ASI": "asis", "PSI": "psis", "KNE": "femoral_lateral_epicondyle", "ANK": "lateral_malleolus",
    "HEE": "calcaneus_posterior", "TOE": ("talocrural", (0.09, 0.035, 0.13)), "THI": ("hip", (0.18, 0.68, 0.02)),
    "TIB": ("knee", (0.16, 0.28, 0.02)), "FIN": ("radiocarpal", (0.21, 0.79, 0.0)),
}  # fmt: skip
SITE_LABELS = _MIDLINE | {
    f"{s.upper()}{k}": f"{s}_{v}" for s in SIDES for k, v in _PAIRED.items() if isinstance(v, str)
}


def marked(motion):
    """For each label, (frames, 3) metres in H-Anim's axes."""
    riders = {label: (SEGMENTS[SITES[site].segment].name, SITES[site].place_m) for label, site in SITE_LABELS.items()}
    for side, sign in SIDES.items():
        for label, (joint, (x, y, z)) in ((k, v) for k, v in _PAIRED.items() if not isinstance(v, str)):
            riders[side.upper() + label] = f"{side}_{joint}", (sign * x, y, z)
    places_m, turns = motion.skeleton.place(motion.translations_m, motion.rotations)
    tracks = {}
    for label, (joint, place_m) in riders.items():
        while joint not in motion.skeleton.names:
            joint = JOINTS[joint].parent
        at = motion.skeleton.names.index(joint)
        tracks[label] = places_m[:, at] + rotations.rotate(turns[:, at], np.subtract(place_m, JOINTS[joint].center_m))
    return tracks


def trc_text(tracks, unit="m", rate_hz=30):
    table = np.concatenate(list(tracks.values()), axis=1)
    lines = [
        "PathFileType\t4\t(X/Y/Z)\twalk.trc",
        "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\tOrigDataRate\tOrigDataStartFrame\tOrigNumFrames",
        f"{rate_hz}\t{rate_hz}\t{len(table)}\t{len(tracks)}\t{unit}\t{rate_hz}\t1\t{len(table)}",
        "Frame#\tTime\t" + "\t\t\t".join(tracks),
        "\t\t" + "\t".join(f"{axis}{n + 1}" for n in range(len(tracks)) for axis in "XYZ"),
        "",
    ]
    for frame, row in enumerate(table):
        lines.append(f"{frame + 1}\t{frame / rate_hz:.3f}\t" + "\t".join(f"{v:.5f}".replace("nan", "") for v in row))
    return "\n".join(lines) + "\n"


def write_c3d(path, tracks, rate_hz=30):
    """In millimetres, with a negative residual in gaps."""
    import c3d

    writer, points_mm = c3d.Writer(point_rate=rate_hz), 1000 * np.stack(list(tracks.values()), axis=1)
    for frame in points_mm:
        residuals = np.where(np.isnan(frame[:, :1]), -1.0, 0.0)
        writer.add_frames([(np.hstack([np.nan_to_num(frame), residuals, residuals]).astype(np.float32), np.zeros(0))])
    writer.set_point_labels(list(tracks))
    with path.open("wb") as file:
        writer.write(file)
