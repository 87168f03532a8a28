import numpy as np
import pytest

import hanim_live
from capture.files.markers.labels import understand
from hanim_live import solve
from tests.marker_files import SITE_LABELS, marked, trc_text, write_c3d
from tests.retarget.performances import places_m, walk_squat_jump

TRUTH = walk_squat_jump()
LIMBS = [f"{side}_{joint}" for side in "lr" for joint in ("hip", "knee", "talocrural", "elbow", "radiocarpal")]
Z_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


@pytest.fixture
def seen(tmp_path):
    def seen(tracks, unit="m", edit=str):
        (tmp_path / "in.trc").write_text(edit(trc_text(tracks, unit)), "utf-8", newline="")
        return list(hanim_live.observe(tmp_path / "in.trc"))

    return seen


def points_m(observations):
    return np.array([each.positions_m for each in observations])


def assert_alike(observations, others, within_m=1e-3):
    np.testing.assert_allclose(points_m(observations), points_m(others), atol=within_m)


def test_the_figure_moves_where_the_performer_did(seen):
    motion = solve(seen(marked(TRUTH)))
    assert motion.times_s == pytest.approx(TRUTH.times_s, abs=1e-3)
    assert np.linalg.norm(places_m(motion, *LIMBS) - places_m(TRUTH, *LIMBS), axis=-1).mean() < 0.03


@pytest.mark.filterwarnings("ignore:No analog data")
def test_c3d_gives_what_trc_does(seen, tmp_path):
    tracks = marked(TRUTH)
    tracks["LKNE"][100:104] = np.nan
    write_c3d(tmp_path / "in.c3d", {f"Kim:{label}": track @ Z_UP for label, track in tracks.items()})
    assert_alike(list(hanim_live.observe(tmp_path / "in.c3d")), seen(tracks))


@pytest.mark.parametrize(
    ("to_file", "stated"),
    [(1000 * Z_UP, "mm"), (100 * np.eye(3), "cm"), (1000 * np.eye(3), "m"), (np.diag([1.0, 1, -1]), "m")],
    ids=["Z up", "centimetres", "a wrong unit", "left-handed"],
)
def test_units_and_axes_come_from_the_body(seen, to_file, stated):
    tracks = marked(TRUTH)
    assert_alike(seen({label: track @ to_file for label, track in tracks.items()}, stated), seen(tracks))


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\t", ","),
        lambda text: text.replace("\t", ";").replace(".", ","),
        lambda text: "\ufeffTrial 7\n\n" + text.lower() + "\n\t\t\n",
    ],
)
def test_a_table_may_be_saved_in_other_ways(seen, edit):
    assert_alike(seen(marked(TRUTH), edit=edit), seen(marked(TRUTH)))


@pytest.mark.parametrize(
    "pairs", [["LKNE RKNE"], ["LASI RASI"], ["LHEE LTOE"], ["LHEE RHEE", "LTOE RTOE", "LANK RANK"]]
)
def test_swapped_labels_are_put_back(seen, pairs, caplog):
    tracks = marked(TRUTH)
    clean = seen(tracks)
    for one, other in map(str.split, pairs):
        tracks[one][60:90], tracks[other][60:90] = tracks[other][60:90].copy(), tracks[one][60:90].copy()
    assert_alike(seen(tracks), clean, 0.005)
    assert "put back in 30 frames" in caplog.text


def test_labels_that_were_swapped_while_hidden_are_put_back(seen):
    tracks = marked(TRUTH)
    for label in "LWRA", "RWRA":
        tracks[label][[59, 90]] = np.nan
    clean = seen(tracks)
    tracks["LWRA"][60:90], tracks["RWRA"][60:90] = tracks["RWRA"][60:90].copy(), tracks["LWRA"][60:90].copy()
    assert_alike(seen(tracks), clean, 0.005)


@pytest.mark.parametrize("gap", [np.nan, 0.0, 9999999.0])
def test_a_long_gap_is_filled_from_the_markers_on_the_same_bone(seen, gap):
    tracks = marked(TRUTH)
    clean = seen(tracks)
    tracks["LASI"][130:200] = gap
    assert_alike(seen(tracks), clean, 0.005)


def test_frames_without_markers_are_marked_as_filled_in(seen):
    tracks = marked(TRUTH)
    for track in tracks.values():
        track[100:130] = np.nan
    assert np.flatnonzero(~solve(seen(tracks)).measured).tolist() == list(range(100, 130))


def test_sites_are_known_by_their_own_names_too():
    assert [label.name for label in understand(list(SITE_LABELS))] == list(SITE_LABELS.values())
    assert [label.name for label in understand(list(SITE_LABELS.values()))] == list(SITE_LABELS.values())
    assert {label.name for label in understand(["L.ASIS", "L_IAS", "WaistLFront", "Kim:LFWT", "Kim_LASI"])} == {
        "l_asis"
    }
    assert understand(["LKneeAngles", "*41"]) == [None, None]


def test_unlabelled_markers_and_a_cut_file_are_refused(seen):
    tracks = marked(TRUTH)
    with pytest.raises(hanim_live.HanimLiveError, match=r"no labels for a pelvis.* M0, M1"):
        seen({f"M{number}": track for number, track in enumerate(tracks.values())})
    with pytest.raises(hanim_live.HanimLiveError, match="line 306"):
        seen(tracks, edit=lambda text: text[:-40])


@pytest.mark.parametrize("name", ["hamner_run.trc", "rajagopal_walk.trc"])
def test_real_files_give_somebody_upright_with_the_right_sides(shared, name):
    motion = solve(hanim_live.observe(shared / "mocap/markers" / name))
    left_m, right_m, head_m, heel_m, toe_m = places_m(
        motion, "l_hip", "r_hip", "skullbase", "l_talocrural", "l_metatarsophalangeal_2"
    ).swapaxes(0, 1)
    forward = np.cross(left_m - right_m, (0, 1, 0)).mean(axis=0)
    assert (head_m[:, 1] - left_m[:, 1] > 0.5).all()
    assert forward @ (toe_m - heel_m).mean(axis=0) > 0
    assert -0.01 < toe_m[:, 1].min() < 0.06
