"""VRM Animation: a motion that any VRM character can play."""

from formats.format import Writer
from formats.gltf.container import MARK
from formats.vrma.writing import export_vrma

WRITER = Writer(".vrma", export_vrma, MARK)
