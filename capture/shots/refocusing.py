"""Observations as they would have been, had the camera's field of view been known."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from humanoid import rotations
from humanoid.observation import STILL, Camera, Observation


def with_field_of_view(observations: Iterable[Observation], degrees: float) -> Iterator[Observation]:
    """A zoom is kept. Pans and tilts were measured in pixels, so their angles change with the lens."""
    first, last, turn = None, STILL, STILL.turn
    for seen in observations:
        if (camera := seen.camera) is None:
            yield seen
            continue
        if first is None or seen.shot.number != last.number:
            first, last, turn = camera, STILL, STILL.turn
        stated = Camera.from_field_of_view(camera.width_px, camera.height_px, degrees)
        if seen.shot.turn != last.turn:
            step = rotations.multiply(rotations.inverse(np.array(last.turn)), np.array(seen.shot.turn))
            widening = first.focal_px / stated.focal_px
            step = rotations.from_vector(rotations.as_vector(step) * (widening, widening, 1))
            x, y, z, w = rotations.multiply(np.array(turn), step).tolist()
            turn = x, y, z, w
        last, camera = seen.shot, replace(stated, focal_px=stated.focal_px * (camera.focal_px / first.focal_px))
        yield replace(seen, camera=camera, shot=last._replace(turn=turn))
