"""Tables and JSON from other trackers, and what is said about them."""

import gzip
import json

import numpy as np
import pytest

import hanim_live
from humanoid.layouts import AZURE_KINECT, KINECT_V2, MEDIAPIPE_POSE, OPENPOSE
from tests.capture.test_joint_tables import NAMES, V2, table
from tests.capture.test_openpose import COCO, film
from tests.sensor_files import PERSON, azure_text, facing_pair, ntu_text, person, v2_csv_text

AZURE_26 = [point for point in AZURE_KINECT.points if not point.endswith(("hand", "tip", "thumb"))]


@pytest.fixture
def seen(tmp_path):
    def seen(content, **options):
        (tmp_path / "in").write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(hanim_live.observe(tmp_path / "in", **options))

    return seen


def reach_m(observation, point):
    places = dict(zip(observation.layout.points, observation.positions_m, strict=True))
    return places[point] - places["l_hip"]


def assert_holds_out_the_left_arm(observation):
    for point in "l_wrist", "r_wrist", "r_ankle", "nose":
        assert reach_m(observation, point) == pytest.approx(np.subtract(PERSON[point], PERSON["l_hip"]), abs=1e-3)


@pytest.mark.parametrize("prefix", ["body_", "mediapipe_body_", "Pose.", None])
def test_mediapipes_points_are_read_with_any_prefix_or_with_no_header(seen, prefix, caplog):
    names = [point.replace("l_", "left_", 1) if point[0] == "l" else point for point in MEDIAPIPE_POSE.points]
    names = [f"right{name[1:]}" if name[:2] == "r_" else name for name in names]
    places = [PERSON.get(point.replace("toe", "foot"), PERSON["nose"]) for point in MEDIAPIPE_POSE.points]
    row = [1000.0 * value for x, y, z in places for value in (z, x, y + 0.9)]
    header = [f"{prefix}{name}_{axis}" for name in names for axis in "xyz"] if prefix else ()
    assert_holds_out_the_left_arm(seen(table([row] * 4, header))[-1])
    assert not prefix or f"left out: {prefix}left_eye_inner, " in caplog.text


def test_azures_earlier_26_joints_are_read_from_a_table_and_from_json(seen):
    places_mm = np.array([person(AZURE_KINECT)[AZURE_KINECT.points.index(p)] for p in AZURE_26]) * (1e3, -1e3, -1e3)
    assert_holds_out_the_left_arm(seen(table([[33333 * n, *places_mm.ravel()] for n in range(4)]))[-1])
    document = json.loads(azure_text([0, 0.1]))
    for frame in document["frames"]:
        frame["bodies"][0]["joint_positions"] = places_mm.tolist()
    assert_holds_out_the_left_arm(seen(json.dumps(document))[-1])


@pytest.mark.parametrize(
    ("heading", "start", "step", "step_s"),
    [
        ("timestamp", 0, 200_000, 0.2),
        ("timestamp", 0, 100_000, 0.1),
        ("timestamp", 0, 333_333, 1 / 30),
        ("timestamp", 1_700_000_000_000_000, 500_000, 0.5),
        ("timestamp", 638_000_000_000_000_000, 166_667, 1 / 60),
        ("time_\u00b5s", 0, 500_000, 0.5),
        ("time (microseconds)", 0, 500_000, 0.5),
    ],
)
def test_a_slow_table_keeps_its_pace(seen, heading, start, step, step_s):
    header = [heading, *(f"{name}_{axis}" for name in NAMES for axis in "xyz")]
    frames = seen(table([[start + step * n, *V2.ravel()] for n in range(5)], header))
    assert [each.time_s for each in frames] == pytest.approx(step_s * np.arange(5), abs=1e-4)


@pytest.mark.parametrize("content", [table([V2.ravel()] * 7), ntu_text([{1: person()}] * 7)], ids=["table", "NTU"])
def test_a_file_without_times_takes_a_rate_or_says_which_it_assumed(seen, content, caplog):
    assert seen(content, input_fps=60)[-1].time_s == pytest.approx(0.1) and "assumed" not in caplog.text
    assert seen(content)[-1].time_s == pytest.approx(0.2) and "30 frames a second are assumed" in caplog.text


def test_a_file_with_times_refuses_a_rate(seen):
    with pytest.raises(hanim_live.HanimLiveError, match="has times of its own"):
        seen(v2_csv_text(np.arange(4) / 30), input_fps=60)


@pytest.mark.parametrize("before", [1, 30])
def test_a_gap_in_time_is_filled_in_with_no_foot_planted(seen, before, caplog):
    motion = hanim_live.solve(seen(v2_csv_text(np.r_[:before, before + 90 : before + 120] / 30)))
    assert np.flatnonzero(~motion.measured).tolist() == list(range(before, before + 90))
    assert not motion.contacts[before + 15 : before + 90].any()  # The solver holds a foot through a blink.
    assert "3.0 s of it are missing" in caplog.text


def test_a_gap_of_an_hour_costs_few_frames_and_is_empty_to_its_end(seen):
    frames = seen(v2_csv_text(np.r_[:5, 108_000:108_005] / 30))
    assert len(frames) < 700 and not frames[-6].has_person and frames[-6].time_s == pytest.approx(3600 - 1 / 30, 1e-6)


def test_a_second_body_is_mentioned(seen, caplog):
    assert seen(ntu_text([dict(enumerate(facing_pair(0.8)))] * 4))[0].layout is KINECT_V2
    assert "2 people, of whom 1 was left out. --people 2" in caplog.text


def test_pixels_in_a_table_are_not_taken_for_millimetres(seen):
    header = [f"{name}_{axis}" for name in NAMES for axis in "xyz"]
    with pytest.raises(hanim_live.HanimLiveError, match="no depth"):
        seen(table([(V2 * (550, -550, 0) + (600, 500, 0)).ravel()] * 4, header))


@pytest.mark.parametrize("marks", [",.", ".,", "\xa0,"])
def test_thousands_may_be_grouped_as_a_spreadsheet_does(seen, marks):
    cells = [f"{value:,.1f}".removesuffix(".0") for value in (1000 * V2.ravel() + 0.5 * (np.arange(75) % 2))]
    row = ";".join(cells).translate(str.maketrans(",.", marks))
    assert seen(f"{row}\n" * 4)[-1].positions_m == pytest.approx(person(), abs=1e-3)


def coco_bodies():
    order = [OPENPOSE.points.index(point) for point in COCO.split()]
    return [np.column_stack([each.pixels[order], np.full(17, 0.9)]) for each in film()[:12]]


FORMS = {
    "AlphaPose": lambda bodies: [{"image_id": f"{n}.jpg", "keypoints": b.ravel().tolist()} for n, b in bodies][::-1],
    "COCO results": lambda bodies: [{"image_id": 100 + n, "keypoints": b.ravel().tolist()} for n, b in bodies],
    "COCO annotations": lambda bodies: {
        "images": [{"id": 50 - n, "file_name": f"f{n:04}.png", "width": 1920, "height": 1080} for n, _ in bodies],
        "annotations": [{"image_id": 50 - n, "keypoints": b.ravel().tolist()} for n, b in bodies],
    },
    "AlphaPose as OpenPose": lambda bodies: {
        f"{n}.jpg": {"version": "AlphaPose v0.3", "people": [{"pose_keypoints_2d": b.ravel().tolist()}]}
        for n, b in bodies
    },
    "MMPose": lambda bodies: [
        {"frame_id": n, "instances": [{"keypoints": b[:, :2].tolist(), "keypoint_scores": b[:, 2].tolist()}]}
        for n, b in bodies
    ],
}


@pytest.mark.parametrize("form", FORMS)
def test_keypoints_in_one_file_are_image_points(seen, form):
    frames = seen(json.dumps(FORMS[form](list(enumerate(coco_bodies())))), input_fps=50, field_of_view_deg=60)
    assert [each.time_s for each in frames] == pytest.approx(np.arange(12) / 50)
    is_given = np.isin(OPENPOSE.points, COCO.split())
    assert frames[-1].pixels[is_given] == pytest.approx(film()[11].pixels[is_given])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(b"Frame", mtime=0), "is compressed. Unpack"),
        (",".join(f"{name}_{axis}" for name in NAMES for axis in "xyz"), "a header and no rows"),
        ('{"scores": [1, 2]}', "is JSON, but not"),
        ("1,2,3\n".encode("utf-16"), "UTF-16. Save it as UTF-8"),
        ('[{"image_id": 1, "keypoints": [1, 2, 0.9]}]', "a body has 1 points. Use a model"),
        ('[{"image_id": 1, "keypoints": [1, 2,', "cut short"),
    ],
)
def test_a_refusal_says_what_the_file_is(seen, content, cause):
    with pytest.raises(hanim_live.HanimLiveError, match=cause):
        seen(content)
