"""An up that the user states, as one of a source's own axes."""

from dataclasses import replace
from functools import partial

from capture.files.tables.legend import AZURE_AXES, KINECT_AXES, axes_matrix
from capture.frame import Frame
from humanoid.axes import axis_named
from humanoid.layouts import AZURE_KINECT, KINECT_V1, KINECT_V2

_OWN_AXES = {KINECT_V1: KINECT_AXES, KINECT_V2: KINECT_AXES, AZURE_KINECT: AZURE_AXES}
_PICTURE_AXES = "right up toward"


def with_up(frame: Frame, axis: str | None, axes: str | None = None) -> Frame:
    """`axes` says where the source's x, y and z point, if not as is usual for its kind of sensor."""
    if axis is None:
        return frame
    x, y, z = (axis_named(axis) @ axes_matrix(axes or _OWN_AXES.get(frame.observation.layout, _PICTURE_AXES))).tolist()
    return frame.with_each(partial(replace, up=(x, y, z)))
