"""X3D and VRML97: scenes, the H-Anim figures in them, and their motions."""

from formats.format import Reader, Writer
from formats.x3d.reading import is_animated_scene, read_x3d
from formats.x3d.writing import MARK, write_x3d

READER = Reader((), is_animated_scene, read_x3d)  # By its suffix alone, it is a figure.
WRITER = Writer(
    ".x3d",
    lambda motion, out, subject, asked: write_x3d(
        motion, out, subject.humanoid(), asked.tolerance_deg if asked.interpolators else None
    ),
    MARK,
    ("--skeleton", "--interpolators", "--tolerance"),
)
