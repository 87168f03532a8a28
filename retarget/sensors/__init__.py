"""The sensors that the solver knows. Each kind has one file: where its points sit on the body, and how they err."""

from humanoid.errors import HanimLiveError
from humanoid.layouts import Layout
from retarget.sensors import camera, kinect, optical_markers, several_cameras
from retarget.sensors.sensor import SensorPlan

_KINDS = camera, kinect, optical_markers, several_cameras
PLANS: dict[str, SensorPlan] = {plan.layout.name: plan for kind in _KINDS for plan in kind.PLANS}


def plan_for(layout: Layout) -> SensorPlan:
    if layout.name not in PLANS:
        raise HanimLiveError(f"The solver has no table for '{layout.name}' points. Use one of: {', '.join(PLANS)}.")
    return PLANS[layout.name]
