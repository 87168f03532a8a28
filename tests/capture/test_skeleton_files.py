import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanim_live import HanimLiveError, observe
from humanoid.layouts import AZURE_KINECT, KINECT_V1, KINECT_V2
from humanoid.observation import GUESSED
from tests.sensor_files import azure_text, kinectron_text, ntu_text, person, utkinect_text, v2_csv_text

TIMES_S = [0, 1 / 30, 2 / 30, 3 / 30]
SAMPLES = {
    "ntu": (ntu_text([{7: person()}] * 4), KINECT_V2),
    "csv": (v2_csv_text(TIMES_S), KINECT_V2),
    "utkinect": (utkinect_text(TIMES_S), KINECT_V1),
    "kinectron": (kinectron_text(TIMES_S), KINECT_V2),
    "azure": (azure_text(TIMES_S), AZURE_KINECT),
}
NTU, CSV = SAMPLES["ntu"][0], SAMPLES["csv"][0]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("skeletons") / "no suffix"

    def read(text):
        path.write_bytes(text.encode())
        return list(observe(path))

    return read


def assert_shows_the_person(observations, layout):
    assert [observation.time_s for observation in observations] == pytest.approx(TIMES_S, abs=1e-5)
    for observation in observations:
        assert observation.layout is layout
        assert observation.points.flags.c_contiguous
        np.testing.assert_allclose(observation.positions_m, person(layout), atol=1e-5)


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n"), ("\n\n", "\r"), ("", " \n\n")])
def test_each_format_arrives_in_our_axes_however_it_was_saved(read, name, start, line_end):
    text, layout = SAMPLES[name]
    assert_shows_the_person(read(start + text.replace("\n", line_end)), layout)


@pytest.mark.parametrize(
    "text",
    [
        CSV.replace(",", ";").replace(".", ","),
        CSV.replace(",", "\t"),
        CSV.replace(",", ", "),
        CSV.replace(",\n", "\n"),
        re.sub(r"[^,\n]+", lambda cell: '"' + cell[0].replace(".", ",") + '"', CSV),
        "Session 12, 3 May\n\ntime,x,y,z,state\n" + CSV + ",,,,\n",
        ",".join(map(str, range(101))) + "\n" + CSV,
    ],
    ids=["semicolons", "tabs", "padded", "no last comma", "quoted decimal commas", "titles", "pandas header"],
)
def test_a_table_survives_a_spreadsheet(read, text):
    assert_shows_the_person(read(text), KINECT_V2)


def test_inferred_joints_count_as_guessed_and_untracked_ones_as_unseen(read):
    assert (read(v2_csv_text([0], state=1))[0].confidence == GUESSED).all()
    assert not read(v2_csv_text([0], state=0))[0].has_person


@pytest.mark.parametrize("cell", ["", "NaN", "n/a", "inf"])
def test_a_missing_number_hides_only_its_joint(read, cell):
    first = read(CSV.replace(",0.05000,", f",{cell},", 1))[0]
    assert first.confidence.tolist() == [0] + [1] * 24


def test_ntu_frames_without_a_body_keep_their_time(read):
    observations = read(ntu_text([{}, {7: person()}, {}, {7: person()}]).replace("1036.2", "-∞"))
    assert [observation.has_person for observation in observations] == [False, True, False, True]
    assert observations[-1].time_s == pytest.approx(0.1)


def test_repeated_times_are_dropped_and_a_restarted_clock_goes_on(read):
    times_s = [observation.time_s for observation in read(v2_csv_text([5, 5, 5.1, 5.2, 5.3, 5.25, 5.4, 0, 0.1]))]
    assert times_s == pytest.approx([0, 0.1, 0.2, 0.3, 0.4, 0.4 + 1 / 30, 0.5 + 1 / 30])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (NTU[:-400], r"cut short at line 1\d\d, after 3 whole frames"),
        (NTU.replace("4", "9", 1), "cut short of the 9 frames"),
        (NTU.replace("0.05000", "oops", 1), "line 5 should hold"),
        ("1\n99\n", "line 2 should count the bodies"),
        (CSV[:-300], r"line 4 has \d+ values where the first row has 101"),
        (CSV.replace("0.05000", "#REF!", 1), "line 1 holds something other than numbers"),
        (re.sub(r"(?m)^\d+", "8.98103E+10", CSV), "0 s apart"),
        (re.sub(r"(\d)\.(\d\d\d)", r"\1\2.", NTU), "would measure"),
        ("1.5,2,3,4,9\n", "5 columns"),
        (SAMPLES["azure"][0][:-500], "cut short or broken .* after 3 whole frames"),
        (SAMPLES["azure"][0].replace("timestamp_usec", "time"), "lacks 'timestamp_usec'"),
        (azure_text([]), "has no frames"),
        ("\n", "is empty"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_a_bad_file_is_refused_with_its_cause(read, text, complaint):
    with pytest.raises(HanimLiveError, match=complaint):
        read(text)


@pytest.mark.parametrize("name", SAMPLES)
@given(place=st.floats(0.3, 1), cut=st.integers(0, 300), inserted=st.text('0123456789.,-e \n"[]{}:', max_size=8))
def test_a_damaged_file_is_read_or_refused_and_never_crashes(read, name, place, cut, inserted):
    text = SAMPLES[name][0]
    start = int(place * len(text))
    try:
        observations = read(text[:start] + inserted + text[start + cut :])
    except HanimLiveError as error:
        assert "\n" not in str(error)
    else:
        assert (np.diff([observation.time_s for observation in observations]) > 0).all()
        assert all(np.isfinite(seen.positions_m[seen.confidence > 0]).all() for seen in observations)


@pytest.mark.parametrize(
    ("name", "duration_s", "waving_side"),
    [
        ("kinectron_v2.json", 9.6, None),
        ("msr_a01_s01_e01_skeleton3D.txt", 53 / 15, "r"),  # The data set's subjects wave with the right arm.
        ("msr_a14_s01_e01_skeleton3D.txt", 45 / 15, None),
        ("utkinect_s01_e01.txt", (2290 - 190) / 30, None),
        ("v2_close.csv", 12.4, "r"),
        ("v2_wave.csv", 5.17, "r"),
    ],
)
def test_real_files_show_an_upright_person_with_left_on_the_left(shared, name, duration_s, waving_side):
    observations = list(observe(shared / "mocap/kinect" / name))
    paths = np.stack([observation.positions_m for observation in observations], axis=1)
    at = dict(zip(observations[0].layout.points, paths, strict=True))
    assert observations[-1].time_s == pytest.approx(duration_s, abs=0.01)
    assert np.nanmedian(at["l_shoulder"] - at["r_shoulder"], axis=0)[0] > 0.2
    assert np.nanmedian(at["head"] - at["pelvis"], axis=0)[1] > 0.4
    assert np.nanmedian(at["pelvis"], axis=0)[2] < -0.5
    for side in "lr":
        for upper, lower in ("shoulder", "elbow"), ("elbow", "wrist"), ("hip", "knee"), ("knee", "ankle"):
            assert 0.15 < np.nanmedian(np.linalg.norm(at[f"{side}_{upper}"] - at[f"{side}_{lower}"], axis=1)) < 0.6
    if waving_side:
        assert max("lr", key=lambda side: np.nanstd(at[f"{side}_wrist"][:, 1])) == waving_side
