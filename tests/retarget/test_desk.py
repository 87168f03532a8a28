"""A camera that sees only head, chest and hands, and the face that it tracks."""

import numpy as np
import pytest

from humanoid import rotations
from humanoid.face import EXPRESSIONS, Face
from humanoid.layouts import MEDIAPIPE_POSE
from humanoid.motion import Motion
from humanoid.observation import Camera, Observation
from retarget.live import Retargeter
from tests.retarget import performances as perform
from tests.retarget.performances import X, Y, ease, places_m, turn
from tests.retarget.sensors import camera

WEBCAM = Camera.from_field_of_view(1280, 720)


def at_desk(motion, pitch_deg=0):
    """Seen from 0.8 m by a webcam that looks at the chin, so that the picture ends at the chest."""
    return camera(motion, pitch_deg, distance_m=0.8, height_m=1.55, lens=WEBCAM)


def talking():
    motion = perform.standing(8)
    t = motion.times_s
    turn(turn(motion, "skullbase", Y, 0.6 * np.sin(2 * t)), "vc4", X, 0.15 * np.sin(3 * t))
    raised = ease(t, 2, 2.6) - ease(t, 5, 5.6)
    return turn(turn(motion, "l_elbow", X, -2.0 * raised), "l_shoulder", X, -0.5 * raised)


def stepping_back():
    """Twelve steps of 0.3 m from 2 s on."""
    t, feet = perform.times(12), []
    for first in 0, 1:
        shares = [ease(t, 2 + 0.6 * n, 2.5 + 0.6 * n) for n in range(first, 12, 2)]
        feet.append((sum(0.3 * s * (1 - s) for s in shares), -0.6 * sum(shares)))
    hips_z = np.convolve(np.pad((feet[0][1] + feet[1][1]) / 2, 9, "edge"), np.ones(19) / 19, "valid")
    return perform.legs(t, perform.STANDING_M - 0.09 * (ease(t, 1.5, 2.2) - ease(t, 9, 9.7)), hips_z, feet)


def head_turns(motion):
    return motion.skeleton.place(motion.translations_m, motion.rotations)[1][
        :, motion.skeleton.names.index("skullbase")
    ]


def with_face(observations, motion, pitch_deg=0, weights=lambda time_s: {}):
    """The face at rest squints a little and has lowered brows, as real ones do."""
    for observation, head in zip(observations, head_turns(motion), strict=True):
        shown = {"eyeSquintLeft": 0.4, "browDownRight": 0.3, "eyeBlinkLeft": 0.15} | weights(observation.time_s)
        seen = rotations.multiply(rotations.about(X, np.radians(pitch_deg)), head)
        observation.face = Face(seen, np.array([shown.get(name, 0.0) for name in EXPRESSIONS]))
    return observations


def test_the_root_and_legs_hold_still_while_head_and_hands_move(solve):
    motion = solve(at_desk(talking()))
    assert motion.measured.all()
    assert np.ptp(motion.translations_m, axis=0).max() < 0.01
    assert np.abs(motion.translations_m).max() < 0.02
    assert np.ptp(places_m(motion, "l_knee", "r_talocrural"), axis=0).max() < 0.01
    assert np.ptp(places_m(motion, "r_shoulder")[30:], axis=0).max() < 0.05
    assert np.ptp(places_m(motion, "l_radiocarpal")[:, 0, 1]) > 0.4


def test_the_root_holds_still_when_the_picture_ends_at_the_thighs(solve):
    truth = talking()
    truth.translations_m[:, 2] += 0.08 * np.sin(truth.times_s)
    motion = solve(camera(truth, distance_m=1.5, height_m=1.3, lens=WEBCAM))
    assert np.ptp(motion.translations_m, axis=0).max() < 0.01


def test_hidden_legs_rest_while_the_hips_are_in_view_and_follow_someone_who_turns_round(solve):
    truth = perform.standing(8)
    turn(truth, "humanoid_root", perform.Z, 0.12 * np.sin(2 * truth.times_s))
    turn(truth, "humanoid_root", Y, 0.25 * np.sin(truth.times_s) + 1.5 * ease(truth.times_s, 6, 7))
    motion = solve(camera(truth, distance_m=1.5, height_m=1.3, lens=WEBCAM))
    ankles_m = places_m(motion, "l_talocrural", "r_talocrural")
    assert np.ptp(ankles_m[:170], axis=0).max() < 0.03
    assert ankles_m[-1, 1, 2] - ankles_m[-1, 0, 2] > 0.1


def test_leaning_sideways_at_a_desk_bends_the_back(solve):
    truth = perform.standing(5)
    turn(truth, "vl5", perform.Z, 0.2 * ease(truth.times_s, 3, 3.5))
    head = places_m(solve(at_desk(truth)), "skullbase")[:, 0, 0]
    assert head[110] - head[80] == pytest.approx(-0.12, abs=0.04)


def test_stepping_back_into_full_view_has_no_snap_and_ends_on_the_floor(solve):
    truth = stepping_back()
    motion = solve(at_desk(truth))
    positions_m = places_m(motion, "humanoid_root", "skullbase", "l_radiocarpal", "r_talocrural")[
        :250
    ]  # Until all is in view.
    kinks_m = np.linalg.norm(np.diff(positions_m, 2, axis=0), axis=-1).max(axis=0)
    assert (kinks_m < (0.04, 0.04, 0.07, 0.1)).all()  # The ankle joins a step in mid-swing.
    assert motion.contacts[-1, :2].all()
    assert abs(motion.translations_m[-1, 1]) < 0.07
    assert motion.translations_m[-1, 2] < -0.5


@pytest.mark.parametrize("pitch_deg", [0, -12, 20])
def test_the_head_follows_the_face_and_is_level_wherever_the_webcam_is(solve, pitch_deg):
    truth = talking()
    motion = solve(with_face(at_desk(truth, pitch_deg), truth, pitch_deg))
    cosines = np.abs((head_turns(motion) * head_turns(truth)).sum(axis=-1))
    assert np.degrees(2 * np.arccos(cosines.clip(max=1)))[90:].max() < 6


def test_a_face_with_no_body_turns_the_head(solve):
    truth = talking()
    nobody = [Observation.of(time_s, MEDIAPIPE_POSE, camera=WEBCAM) for time_s in truth.times_s]
    motion = solve(with_face(nobody, truth))
    cosines = np.abs((head_turns(motion) * head_turns(truth)).sum(axis=-1))
    assert motion.measured.all()
    assert np.degrees(2 * np.arccos(cosines.clip(max=1)))[15:].max() < 4
    assert np.abs(motion.translations_m).max() < 0.01


def test_a_neutral_face_is_learned_and_a_blink_and_a_long_smile_show_in_full(solve):
    def weights(time_s):
        return {"eyeBlinkLeft": 0.7} if 3 <= time_s < 3.1 else {"mouthSmileRight": 0.9} if time_s > 4 else {}

    truth = perform.standing(40)
    motion = solve(with_face(at_desk(truth), truth, weights=weights))
    assert motion.expressions[:90].max() < 0.02
    assert motion.expressions[90, EXPRESSIONS.index("eyeBlinkLeft")] > 0.95
    assert motion.expressions[95].max() < 0.1
    assert motion.expressions[-1, EXPRESSIONS.index("mouthSmileRight")] > 0.95
    assert EXPRESSIONS[motion.pose(-1).mirrored().expressions.argmax()] == "mouthSmileLeft"


def test_a_lost_face_relaxes_and_no_face_gives_no_expressions(solve):
    truth = perform.standing(4)
    observations = at_desk(truth)
    assert solve(observations).expressions is None
    with_face(observations[:30], Motion.from_poses(list(truth)[:30]), weights=lambda _: {"jawOpen": 0.8})
    jaw = solve(observations).expressions[:, EXPRESSIONS.index("jawOpen")]
    assert jaw[29] > 0.9
    assert jaw[-1] < 0.01
    assert np.abs(np.diff(jaw[29:])).max() < 0.15


def test_a_figure_with_a_jaw_opens_it():
    truth, step = perform.standing(1), Retargeter(loa=3).step
    *_, pose = map(step, with_face(at_desk(truth), truth, weights=lambda _: {"jawOpen": 0.8}))
    jaw = pose.rotations[pose.skeleton.names.index("temporomandibular")]
    assert jaw == pytest.approx(rotations.about(X, 0.3), abs=0.01)
