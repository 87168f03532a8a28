"""The hair styles. Each is a shell over the skull, whose edge is a hairline, and perhaps a few more pieces."""

from collections.abc import Mapping

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.easing import ramp
from humanoid.mannequin.look import Look, rgb
from humanoid.mannequin.mesh import Mesh, ellipsoid, loft, sheet
from humanoid.mannequin.skull import CROWN_Y, around
from humanoid.mannequin.surface import Surface, painted

_MIDDLE_M = np.array([0.0, 1.635, -0.003])
_TOP_M = 0.022  # Of hair above the crown, which makes the figure its full height.
_WIDEST_Y = 1.635  # Long hair falls straight from here.
_ON_SKULL = {"skullbase": 1.0}
# The height of the hair's edge, by the angle from the front towards the figure's left.
_NAPE = {1.32: 1.588, 1.42: 1.614, 1.58: 1.623, 1.76: 1.612, 1.92: 1.572, 2.4: 1.546, 3.15: 1.54}
_SWEPT_FRINGE = {-1.1: 1.655, -0.9: 1.636, -0.72: 1.672, -0.52: 1.652, -0.26: 1.682, -0.12: 1.661, 0.42: 1.698}
_SWEPT_FRINGE |= {0.72: 1.668, 0.8: 1.676, 1.12: 1.645}
_BOB = {0.0: 1.662, 0.28: 1.664, 0.34: 1.674, 0.4: 1.663, 0.85: 1.655, 0.98: 1.6, 1.1: 1.522, 1.5: 1.515, 3.15: 1.525}
_PARTED = {0.0: 1.698, 0.3: 1.682, 0.7: 1.662, 1.05: 1.625, 1.2: 1.575}
_ROUND = {0.0: 1.688, 0.6: 1.684, 1.1: 1.655}


def hair(look: Look) -> list[Surface]:
    color = rgb(look.hair_color)
    match look.hair:
        case "short":
            return [_shell(_SWEPT_FRINGE | _both_sides(_NAPE), color, 0.014)]
        case "bob":
            return [_shell(_both_sides(_BOB), color, 0.02, hangs=True)]
        case "ponytail":
            return [_shell(_both_sides(_PARTED | _NAPE), color, 0.011), *_ponytail(color, rgb(look.top_color))]
        case "curls":
            hairline = _both_sides(_ROUND | _NAPE)
            return [_shell(hairline, 0.8 * color, 0.006), *_curls(hairline, color)]
    return []


def _both_sides(left: Mapping[float, float]) -> dict[float, float]:
    return {-angle: y for angle, y in left.items()} | dict(left)


def _edge_y(hairline: Mapping[float, float], azimuths: Floats) -> Floats:
    return np.interp(azimuths, sorted(hairline), [hairline[angle] for angle in sorted(hairline)])


def _shell(hairline: Mapping[float, float], color: Floats, thickness_m: float, *, hangs: bool = False) -> Surface:
    even = np.linspace(-np.pi, np.pi, 44, endpoint=False)
    corners = np.array([angle for angle in hairline if abs(angle) < 3])
    azimuths = np.union1d(even[np.abs(even[:, None] - corners).min(axis=1) > 0.05], corners)
    edge_y = _edge_y(hairline, azimuths)
    # Rows run level down to the highest point of the hairline, and from there each column goes on to the edge.
    level_y, shares = edge_y.max() + 0.006, np.array([0.15, 0.33, 0.52, 0.7, 0.85, 0.96, 1.0, 1.0])[:, None]
    upper_y = CROWN_Y - (CROWN_Y - level_y) * np.array([0.0, 0.0, 0.12, 0.35, 0.65, 1.0])[:, None]
    heights = np.vstack([upper_y + 0 * azimuths, level_y + (edge_y - level_y) * shares])
    grid = around(azimuths, heights.clip(min=_WIDEST_Y) if hangs else heights)
    grid[0] = grid[1].mean(axis=0)
    grid[1] = (grid[0] + grid[1]) / 2
    locks = np.cos(11 * azimuths) * ramp(heights, CROWN_Y, CROWN_Y - 0.04)
    depths_m = thickness_m * (
        0.6 + 0.4 * ramp(heights, 1.56, 1.68) + 0.4 * hangs * ramp(heights, 1.66, 1.58) + 0.1 * locks
    )
    depths_m += (_TOP_M - thickness_m) * ramp(heights, 1.69, CROWN_Y)
    depths_m *= np.array([1.0] * (len(heights) - 3) + [0.85, 0.5, -0.1])[:, None]
    grid += rotations.unit(grid - _MIDDLE_M) * depths_m[..., None]
    if hangs:  # Its ends curl in, and its last row closes it against the head.
        grid[..., 1] -= (_WIDEST_Y - heights).clip(min=0.0)
        grid[..., ::2] *= 1 - 0.1 * ramp(heights, 1.58, 1.5)[..., None]
        grid[-1] = around(azimuths, edge_y + 0.012 * (edge_y < 1.6)) * (0.97, 1, 0.97)
    shine = 1 + 0.07 * locks + 0.22 * np.exp(-(((heights - 1.7) / 0.018) ** 2)) - 0.15 * ramp(heights, 1.64, 1.54)
    return painted(sheet(grid, is_closed=True), (shine.reshape(-1, 1) * color).clip(max=1.0), _ON_SKULL)


def _ponytail(color: Floats, band: Floats) -> list[Surface]:
    outline = [
        (1.49, 0.003, 0.003, -0.150), (1.54, 0.024, 0.02, -0.156), (1.61, 0.042, 0.036, -0.172),
        (1.68, 0.038, 0.040, -0.158), (1.712, 0.02, 0.028, -0.140), (1.716, 0.004, 0.006, -0.136),
    ]  # fmt: skip
    tie = ellipsoid((0.026, 0.026, 0.013), sides=12).turned(rotations.about((1.0, 0.0, 0.0), 0.5))
    return [painted(loft(outline, sides=12), color, _ON_SKULL), painted(tie.moved((0, 1.688, -0.114)), band, _ON_SKULL)]


def _curls(hairline: Mapping[float, float], color: Floats, count: int = 90, radius_m: float = 0.026) -> list[Surface]:
    """Balls on a sunflower's spiral, which spreads them evenly."""
    steps = np.arange(count)
    azimuths, heights = steps * np.pi * (3 - np.sqrt(5)) % (2 * np.pi) - np.pi, CROWN_Y - 0.19 * (steps / count) ** 1.25
    places_m, ball = around(azimuths, heights), ellipsoid(radius_m, sides=9)
    places_m[:, 1] -= (radius_m - _TOP_M) * ramp(heights, 1.68, CROWN_Y)
    shades = 1 + 0.1 * np.sin(steps * 2.1)
    return [
        painted(Mesh(ball.points_m + place_m, ball.triangles), (shade * color).clip(max=1.0), _ON_SKULL)
        for place_m, shade, is_hair in zip(places_m, shades, heights > _edge_y(hairline, azimuths) + 0.004, strict=True)
        if is_hair
    ]
