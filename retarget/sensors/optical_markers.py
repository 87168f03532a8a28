"""Optical markers, and the joint centres that are worked out from them. A marker moves a little with the skin."""

from humanoid.joints import JOINTS
from humanoid.layouts import MARKERS
from humanoid.sites import SITES
from retarget.body.anatomy import BALL, Triple
from retarget.body.markers import NONE, PROFILE, MarkerPlan, on_face
from retarget.sensors.kinect import HAND
from retarget.sensors.sensor import SensorPlan
from retarget.sensors.tuning import ALL_AROUND


def _on_site(site: str, joint: str, loose_m: float, learns: Triple, after: str | None = None) -> MarkerPlan:
    x, y, z = (a - b for a, b in zip(SITES[site].place_m, JOINTS[joint].center_m, strict=True))
    return MarkerPlan(site, joint, (x, y, z), loose_m, learns, after)


_SITES = (
    MarkerPlan("pelvis_front", "humanoid_root", (0.0, 0.0, 0.1), 0.004),
    MarkerPlan("pelvis_back", "humanoid_root", (0.0, 0.0, -0.1), 0.004),
    *(_on_site(site, "vt10", 0.015, PROFILE) for site in ("cervicale", "suprasternale", "substernale")),
    _on_site("spine_1_middle_back", "vt10", 0.025, PROFILE),
    *(plan for plan in on_face(0.015) if plan.point != "l_eye"),
    HAND,
    *(_on_site(f"l_{bone}_styloid", "l_radiocarpal", 0.006, NONE, "l_wrist") for bone in ("radial", "ulnar")),
    _on_site("l_calcaneus_posterior", "l_talocrural", 0.008, PROFILE, "l_ankle"),
    *(_on_site(f"l_metatarsal_phalanx_{toe}", f"l_{BALL}", 0.015, PROFILE, "l_ankle") for toe in (1, 5)),
)
_TUNING = ALL_AROUND._replace(
    jitter_floor_m=0.001, bias_across_m=0.003, bias_along_m=0.003, floor_m=0.1, is_stage_known=True
)

PLANS = (SensorPlan(MARKERS, _TUNING, _SITES),)
