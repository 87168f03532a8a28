"""Draws a scene as a cheap camera would show it, with Mesa's software driver."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from typing import Any

import cv2
import moderngl
import numpy as np

from humanoid.arrays import Floats, Picture
from training.avatar import Avatar, bones_with
from training.staging import Scene


@cache
def _program() -> moderngl.Program:
    """`squash` lays the body on the floor as its shadow. Alpha is 1 on the body and 0.4 in its shadow."""
    return moderngl.create_standalone_context(backend="egl").program(
        vertex_shader="""#version 330
        uniform mat4 view; uniform vec3 light; uniform float ambient, squash;
        in vec3 point, normal; in vec2 uv; in vec4 dye; out vec2 at; out float lit; out vec4 dyed;
        void main() {
            at = uv; dyed = dye; lit = ambient + (1.4 - ambient) * max(dot(normalize(normal), light), 0.0);
            gl_Position = view * vec4(mix(point, point - light * point.y / light.y, squash), 1.0);
        }""",
        fragment_shader="""#version 330
        uniform sampler2D paint; uniform float squash; in vec2 at; in float lit; in vec4 dyed; out vec4 colour;
        void main() {
            colour = squash > 0.5 ? vec4(0, 0, 0, 0.4) : vec4(mix(texture(paint, at).rgb, dyed.rgb, dyed.a) * lit, 1);
        }""",
    )


def _dyes(avatar: Avatar, random: np.random.Generator) -> Floats:
    """A colour and its share for each vertex: other tops and trousers, short sleeves and shorts."""
    hands = avatar.weights[:, bones_with("Hand")].sum(axis=1) > 0.9
    texels = (avatar.uv[hands] % 1 * 511).astype(int)
    skin = np.median(avatar.texture[texels[:, 1], texels[:, 0]], axis=0) / 255

    def cloth() -> Floats:
        return random.normal(tone := random.choice([0.06, 0.15, 0.4, 0.8]), tone * random.choice([0.05, 0.45]), 3).clip(
            0, 1
        )

    dyes = np.zeros((len(avatar.uv), 4))
    for endings, colour, chance in (
        (("Spine1", "Spine2", "Shoulder", "Arm", "ForeArm"), cloth(), 0.55),
        (("Hips", "UpLeg", "Leg"), cloth(), 0.55),
        (("ForeArm",), skin, 0.5),
        (("Leg",), skin, 0.3),
    ):
        if random.random() < chance:
            share = avatar.weights[:, bones_with(*endings)].sum(axis=1, keepdims=True)
            dyes += share * (np.append(colour, random.uniform(0.75, 0.97)) - dyes)
    return dyes


def _clutter(width_px: int, height_px: int, random: np.random.Generator) -> Picture:
    """Patches and edges at every scale, as a room has."""
    wash = random.uniform(80, 210) + random.normal(0, 25, (4, 5, 1)) + random.normal(0, 12, (4, 5, 3))
    picture = cv2.resize(wash.clip(0, 255).astype(np.uint8), (width_px, height_px), interpolation=cv2.INTER_CUBIC)
    for _ in range(random.integers(3, random.choice([15, 120]))):
        corner = random.integers((width_px, height_px))
        other = corner + random.normal(0, random.choice([15, 50, 140]), 2)
        tone = (picture[corner[1], corner[0]] + random.normal(0, 50) + random.normal(0, 18, 3)).clip(0, 255).tolist()
        is_line = random.random() < 0.3
        draw = cv2.line if is_line else cv2.rectangle
        draw(picture, corner.tolist(), other.astype(int).tolist(), tone, int(random.integers(1, 9)) if is_line else -1)
    return np.asarray(picture, np.uint8)


def _view(scene: Scene) -> bytes:
    camera, view = scene.camera, np.eye(4)
    across, down = 2 * camera.focal_px / camera.width_px, -2 * camera.focal_px / camera.height_px
    view[:3, :3], view[:3, 3] = scene.camera_turn.T, -scene.camera_m @ scene.camera_turn
    lens = np.array([[across, 0, 0, 0], [0, down, 0, 0], [0, 0, -1.005, -0.2], [0, 0, -1, 0]])
    return bytes((lens @ view).T.astype(np.float32).tobytes())


def pictures(scene: Scene, random: np.random.Generator) -> Iterator[Picture]:
    """Seats and steps that the performer used are not drawn."""
    program, avatar, (width, height) = _program(), scene.avatar, (scene.camera.width_px, scene.camera.height_px)
    room, furniture = _clutter(width, height, random), _clutter(width, height, random)
    hidden: tuple[slice, slice] = np.s_[0:0, 0:0]
    if random.random() < 0.12:  # A table or a counter in front.
        left = int(random.uniform(-0.3, 0.5) * width)
        top, right = int(random.uniform(0.68, 0.9) * height), left + int(random.uniform(0.5, 1.3) * width)
        hidden = np.s_[top:, max(left, 0) : right]
    gain, blur_px = np.append(random.uniform(0.75, 1.2) * random.normal(1, 0.05, 3), 0), random.uniform(0.4, 1.3)
    grain = random.normal(0, random.uniform(1, 6), (2 * height, width, 1)).repeat(3, axis=2).astype(np.int16)
    light = scene.camera_turn[:, 2] * random.uniform(0, 1) + (0, 1.2, 0) + random.normal(size=3) * (0.6, 0.1, 0.6)
    smear = random.random() < 0.35
    with ExitStack() as resources:

        def owned(resource: Any) -> Any:
            resources.callback(resource.release)
            return resource

        gl = program.ctx
        moving = owned(gl.buffer(reserve=len(avatar.uv) * 24, dynamic=True))
        fixed = owned(gl.buffer(np.hstack([avatar.uv, _dyes(avatar, random)]).astype(np.float32).tobytes()))
        layout = [(moving, "3f 3f", "point", "normal"), (fixed, "2f 4f", "uv", "dye")]
        body = owned(gl.vertex_array(program, layout, owned(gl.buffer(avatar.triangles.tobytes()))))
        screen = owned(
            gl.framebuffer(owned(gl.renderbuffer((width, height))), owned(gl.depth_renderbuffer((width, height))))
        )
        owned(gl.texture((512, 512), 3, avatar.texture.tobytes())).use()
        screen.use()
        gl.enable(moderngl.DEPTH_TEST)
        program["light"], program["ambient"] = tuple(light / np.linalg.norm(light)), random.uniform(0.35, 0.95)
        program["view"].write(_view(scene))
        for frame, (turns, places_m) in enumerate(zip(scene.turns, scene.places_m, strict=True)):
            moving.write(np.hstack(avatar.skin(turns, places_m)).astype(np.float32).tobytes())
            screen.clear()
            for squash in (0.0,) if scene.framing == "desk" else (1.0, 0.0):
                program["squash"] = squash
                body.render()
            drawn = np.frombuffer(screen.read(components=4), np.uint8).reshape(height, width, 4)
            if smear and frame:
                drawn = _smeared(drawn, scene, frame)
            uncovered = cv2.cvtColor(255 - drawn[..., 3], cv2.COLOR_GRAY2BGR)
            picture = cv2.add(cv2.multiply(room, uncovered, scale=1 / 255), cv2.cvtColor(drawn, cv2.COLOR_BGRA2BGR))
            picture[hidden] = furniture[hidden]
            picture = cv2.transform(cv2.GaussianBlur(picture, (5, 5), blur_px), np.diag(gain[:3]))
            start = random.integers(height)
            yield np.asarray(cv2.add(picture, grain[start : start + height], dtype=cv2.CV_8U), np.uint8)


def _smeared(drawn: Picture, scene: Scene, frame: int) -> Picture:
    """As if the shutter stayed open for 1/50 s. The whole body is smeared by its mean speed."""
    seen_m = (scene.places_m[frame - 1 : frame + 1] - scene.camera_m) @ scene.camera_turn
    moved_px = np.abs(np.diff(seen_m[..., :2] / seen_m[..., 2:], axis=0)).mean(axis=(0, 1)) * scene.camera.focal_px
    across, down = np.clip(moved_px / 50 / (scene.times_s[frame] - scene.times_s[frame - 1]), 0, 12).astype(int) | 1
    return np.asarray(cv2.blur(drawn, (across, down)), np.uint8)
