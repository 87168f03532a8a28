"""A calibration as the TOML that Pose2Sim and Anipose share."""

from collections.abc import Sequence
from typing import Any

import tomli_w
from scipy.spatial.transform import Rotation

from capture.calibration.camera import CalibratedCamera


def cameras_toml(cameras: Sequence[CalibratedCamera], errors_px: Sequence[float]) -> str:
    """Pose2Sim takes the tables in the file's order and Anipose sorts their keys, so the keys are padded numbers."""
    document: dict[str, dict[str, Any]] = {}
    for number, (camera, error_px) in enumerate(zip(cameras, errors_px, strict=True), 1):
        document[f"cam_{number:02}"] = {
            "name": camera.name,
            "size": list(camera.size_px),
            "matrix": camera.matrix.tolist(),
            "distortions": camera.distortion.tolist(),
            "rotation": Rotation.from_matrix(camera.rotation).as_rotvec().tolist(),
            "translation": camera.translation_m.tolist(),
            "fisheye": camera.is_fisheye,
            "error": round(error_px, 3),
        } | ({"rotation_count": camera.quarter_turns} if camera.quarter_turns else {})
    document["metadata"] = {"adjusted": False, "error": round(sum(errors_px) / len(errors_px), 3), "units": "m"}
    return tomli_w.dumps(document)
