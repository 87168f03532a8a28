"""Which expressions drive each displacer of a figure."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

import numpy as np

from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError
from humanoid.expression_names import Mix, mix_named
from humanoid.face import EXPRESSIONS
from humanoid.face_joints import shown_by

MAX_DISPLACERS = 1000
MAX_NAME_LENGTH = 200
_MAX_GAIN = 100


@dataclass(frozen=True)
class Displacers:
    mixes: Mapping[str, Mix] = field(default_factory=dict)  # By the displacer's name. Empty if joints do its work.
    unmatched: tuple[str, ...] = ()


def match_displacers(names: Iterable[str], joints: Iterable[str], chosen: Mapping[str, Mix]) -> Displacers:
    """`joints` are those that move some of the figure's surface. `chosen` overrides what a name says."""
    found = {name: chosen[name] if name in chosen else mix_named(name[-MAX_NAME_LENGTH:]) for name in names}
    taken = shown_by(joints)
    mixes = {
        name: {expression: gain for expression, gain in mix.items() if expression not in taken}
        for name, mix in found.items()
        if mix is not None
    }
    return Displacers(mixes, tuple(name for name in found if name not in mixes))


def displacer_weights(mix: Mix, expressions: Floats) -> Floats:
    """(...) weights from (..., 52) expressions."""
    weights: Floats = expressions @ np.array([mix.get(name, 0.0) for name in EXPRESSIONS])
    return weights.clip(-1, 1)


def parse_face_map(fields: object) -> dict[str, Mix]:
    """From JSON: for each displacer's name or pattern, an expression, some with their gains, or null."""
    if not isinstance(fields, dict) or len(fields) > MAX_DISPLACERS or any(len(k) > MAX_NAME_LENGTH for k in fields):
        example = '{"grin": "mouthSmile"}'
        raise HanimLiveError(f"A face map is an object of up to {MAX_DISPLACERS} displacers' names, such as {example}.")
    return {pattern: _parse_mix(pattern, wanted) for pattern, wanted in fields.items()}


def _parse_mix(pattern: str, wanted: object) -> Mix:
    gains = {} if wanted is None else {wanted: 1} if isinstance(wanted, str) else wanted
    if not isinstance(gains, dict) or not all(type(g) in (int, float) and abs(g) <= _MAX_GAIN for g in gains.values()):
        raise HanimLiveError(f'{pattern!r} needs an expression, or gains within ±{_MAX_GAIN} such as {{"jawOpen": 2}}.')
    mix: Mix = {}
    for name, gain in gains.items():
        if (named := mix_named(name[-MAX_NAME_LENGTH:])) is None:
            raise HanimLiveError(f"{name[:60]!r} is not an expression. Use one of ARKit's names, such as jawOpen.")
        mix |= {expression: mix.get(expression, 0.0) + gain * share for expression, share in named.items()}
    return mix


def fits(name: str, pattern: str) -> bool:
    return name.lower() == pattern.lower() or fnmatchcase(name.lower(), pattern.lower())


def mapped(names: Iterable[str], face_map: Mapping[str, Mix]) -> dict[str, Mix]:
    """A displacer's own entry counts, or else the first pattern that fits it."""
    patterns = [key for key in face_map if "*" in key]
    exact = {key.lower(): key for key in face_map}
    keys = {name: exact.get(name.lower()) or next((p for p in patterns if fits(name, p)), None) for name in names}
    return {name: face_map[key] for name, key in keys.items() if key is not None}
