"""Prepares the sources, then films clips and runs the product's tracker over them. Finished files are kept."""

import subprocess
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from capture.trackers.body_finder import BodyFinder
from capture.trackers.pose_tracker import PoseTracker
from capture.tracking import Tracking
from formats.atomic import atomic_write
from humanoid.arrays import Floats
from training import corpus
from training.avatar import Avatar
from training.clips import FIRST_TUNING_CLIP, VALIDATION_EVERY, Clip
from training.library import read_fbx
from training.rendering import pictures
from training.staging import Scene, Stager

# Rates and seconds. The tracker errs alike throughout a clip, so many short ones teach the most for the work. A long or
# a quick one shows how errors last.
_SHOOTS, _SHOOT_CHANCES = ((7.5, 2.1), (7.5, 8.0), (15.0, 5.0), (30.0, 3.0)), (0.8, 0.1, 0.05, 0.05)
_TUNING_SHOOT = 30.0, 6.0
# Training favours rare postures, but people mostly film walks, so the later clips for tuning show those.
_FIRST_WALK, _WALK_RATES_HZ, _WALK_S, _WALK_M = FIRST_TUNING_CLIP + 60 * VALIDATION_EVERY, (30.0, 60.0), 2.6, 0.8


def prepare(work: Path) -> None:
    sources = work / "sources"
    for folder in sources, work / "takes", work / "avatars", work / "clips":
        folder.mkdir(parents=True, exist_ok=True)
    for name, repository, path in corpus.motion_files(sources):
        if not (out := work / "takes" / f"{name}.npz").exists() and (text := corpus.content(sources, repository, path)):
            with atomic_write(out, ".part.npz") as temporary:
                read_fbx(text.decode(errors="replace").replace("\r", "")).save(temporary)
    if not (work / "node_modules").exists():
        libraries = "@gltf-transform/core@4.5.1", "@gltf-transform/extensions@4.5.1", "meshoptimizer@1.3.0"
        subprocess.run(["npm", "install", "--no-save", "--prefix", work, *libraries], check=True)
    waiting = [each for each in corpus.avatar_files(sources) if not (work / "avatars" / f"{each[0]}.npz").exists()]
    with TemporaryDirectory() as scratch:
        arguments = []
        for name, repository, path in waiting:
            if glb := corpus.content(sources, repository, path):
                Path(scratch, f"{name}.glb").write_bytes(glb)
                arguments += [Path(scratch, name + suffix) for suffix in (".glb", ".json")]
        subprocess.run(["node", Path(__file__).with_name("avatar.mjs"), *arguments], cwd=work, check=True)
        for converted in arguments[1::2]:
            with atomic_write(work / "avatars" / f"{converted.stem}.npz", ".part.npz") as temporary:
                Avatar.from_json(converted).save(temporary)


def film(work: Path, numbers: range) -> None:
    """A clip depends on its number alone, so several processes can share the work."""
    stagers = {is_validation: Stager(work, is_validation=is_validation) for is_validation in (False, True)}
    with closing(PoseTracker()) as landmarker:
        for number in (number for number in numbers if not (work / "clips" / f"{number:05}.npz").exists()):
            random = np.random.default_rng(number)
            rate_hz, duration_s = _SHOOTS[random.choice(len(_SHOOTS), p=_SHOOT_CHANCES)]
            if number >= FIRST_TUNING_CLIP:
                rate_hz, duration_s = _TUNING_SHOOT
            if is_walk := number >= _FIRST_WALK:
                rate_hz, duration_s = random.choice(_WALK_RATES_HZ), _WALK_S
            stager, times_s = stagers[number % VALIDATION_EVERY == 0], np.arange(0, duration_s, 1 / rate_hz)
            scenes = (stager.scene(random, times_s) for _ in count())
            scene = next(filter(_shows_a_walk, scenes) if is_walk else scenes)
            clip = Clip.of(scene, np.array(list(_tracked(landmarker, scene, random))))
            with atomic_write(work / "clips" / f"{number:05}.npz", ".part.npz") as temporary:
                np.savez(temporary, *(array.astype(np.float32) for array in clip))


def _shows_a_walk(scene: Scene) -> bool:
    return scene.framing == "whole" and bool(np.ptp(scene.places_m[:, 0], axis=0).max() > _WALK_M)


def _tracked(landmarker: PoseTracker, scene: Scene, random: np.random.Generator) -> Iterator[Floats]:
    landmarker.forget()
    finder = BodyFinder(Tracking(), landmarker)
    for picture, time_s in zip(pictures(scene, random), scene.times_s, strict=True):
        yield finder.track(picture, time_s, scene.camera)[0].points
        if finder.first:
            finder.settle_on(finder.first)
