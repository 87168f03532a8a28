"""Our own figure, in smooth skin or rigid wood, built to fit any skeleton."""

from humanoid.mannequin.build import build_mannequin
from humanoid.mannequin.fitting import Fitting
from humanoid.mannequin.look import USUAL_LOOK, Look
from humanoid.mannequin.physique import PHYSIQUES, Physique, skeleton_of
from humanoid.mannequin.surface import Surface

__all__ = ["PHYSIQUES", "USUAL_LOOK", "Fitting", "Look", "Physique", "Surface", "build_mannequin", "skeleton_of"]
