import numpy as np
import pytest

from capture.files.tables.legend import ORDERS
from hanim_live import HanimLiveError
from hanim_live.sources.guesses import Guesses
from hanim_live.sources.opening import open_recording
from hanim_live.sources.options import SourceOptions
from humanoid.layouts import AZURE_KINECT, KINECT_V1, KINECT_V2
from tests.sensor_files import PERSON, camera_space, person

SDK_NAMES = """SpineBase SpineMid Neck Head ShoulderLeft ElbowLeft WristLeft HandLeft ShoulderRight ElbowRight
    WristRight HandRight HipLeft KneeLeft AnkleLeft FootLeft HipRight KneeRight AnkleRight FootRight SpineShoulder
    HandTipLeft ThumbLeft HandTipRight ThumbRight"""
NAMES, V2 = SDK_NAMES.split(), camera_space(person())


def table(rows, header=()):
    cells = ([f"{cell:.5f}" if isinstance(cell, float) else str(cell) for cell in row] for row in [header, *rows])
    return "".join(",".join(row) + "\n" for row in cells if row)


@pytest.fixture
def read(tmp_path):
    def read(text, layout=None, people=1):
        (tmp_path / "table").write_text(text)
        if layout and "=" in layout:
            (tmp_path / "layout.toml").write_text(layout)
            layout = "layout.toml"
        path = layout and (tmp_path / layout if "." in layout else type(tmp_path)(layout))
        notes = []
        return list(
            open_recording(
                tmp_path / "table", SourceOptions(people=people, legend=path), Guesses(notes.append)
            ).frames()
        ), notes

    return read


def assert_shows(frames, expected, step_s):
    assert [seen.time_s for (seen,) in frames] == pytest.approx(step_s * np.arange(4), abs=1e-4)
    np.testing.assert_allclose(frames[-1][0].positions_m, expected, atol=1e-4)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("extra", [(), (2,)])
@pytest.mark.parametrize("is_wide", [True, False])
def test_a_bare_table_is_recognised_by_its_anatomy(read, order, extra, is_wide):
    layout, names = ORDERS[order]
    scale = (1000, -1000, -1000) if layout is AZURE_KINECT else (-1, 1, -1)
    joints = [[*person(layout)[layout.points.index(name or "nose")] * scale, *extra] for name in names]
    frames, notes = read(table([[cell for joint in joints for cell in joint]] * 4 if is_wide else joints * 4))
    expected = np.where(np.isin(layout.points, names)[:, None], person(layout), np.nan)
    assert_shows(frames, expected, 1 / 15 if order == "msr_action3d" else 1 / 30)
    assert (order in notes[0]) != ((order, extra, is_wide) == ("msr_action3d", (2,), False))


@pytest.mark.parametrize("form", ["{}_{}", "{}.{}", "{}{} (m)", "{1}_{0}", "Joint {} Position {}", "joints_{}_{}"])
def test_a_header_names_the_joints_in_any_order(read, form):
    header = ["Timestamp", "Label", *(form.format(name, axis) for name in NAMES[::-1] for axis in "XYZ")]
    frames, _ = read(table([[40 * n, "wave", *V2[::-1].ravel()] for n in range(4)], header))
    assert_shows(frames, person(), 0.04)


def test_a_few_joints_under_other_names_in_a_rooms_space_stand_upright_with_their_own_sides(read):
    names = {"Arm": "shoulder", "ForeArm": "elbow", "UpLeg": "hip", "Leg": "knee", "Foot": "ankle", "ToeBase": "foot"}
    points = {side + name: f"{side[0].lower()}_{point}" for name, point in names.items() for side in ("Left", "Right")}
    z_up_cm = [100 * value for x, y, z in map(PERSON.get, points.values()) for value in (z, x, y + 0.9)]
    frames, _ = read(table([z_up_cm] * 4, [f"{name}.{axis}" for name in points for axis in "xyz"]))
    seen = frames[0][0]
    found = seen.positions_m[[seen.layout.points.index(point) for point in points.values()]]
    expected = np.array([PERSON[point] for point in points.values()])
    np.testing.assert_allclose(found - found[0], expected - expected[0], atol=1e-4)
    assert np.count_nonzero(seen.confidence) == len(points)


@pytest.mark.parametrize("labels", [NAMES, range(25), range(1, 26)], ids=["names", "from 0", "from 1"])
def test_rows_of_joints_of_two_people(read, labels):
    rows = [
        [f"12:00:00.{50 * n:03}", who, label, *V2[joint] + (0, 0, who), "Tracked"]
        for n in range(4)
        for joint, label in enumerate(labels)
        for who in (0, 1)
    ]
    frames, _ = read(table(rows, ["time", "body id", "joint", "x", "y", "z", "state"]), people=2)
    assert_shows([frame[:1] for frame in frames], person(), 0.05)
    assert_shows([frame[1:] for frame in frames], person(distance=3.5), 0.05)


@pytest.mark.parametrize(
    "order", [np.arange(20)[::-1], np.roll(np.arange(20), 4), [*range(12), *range(16, 20), *range(12, 16)]]
)
def test_a_known_width_in_another_order_is_refused_until_a_layout_lists_it(read, order):
    text = table([[n, *camera_space(person(KINECT_V1))[order].ravel()] for n in range(4)])
    with pytest.raises(HanimLiveError, match=r"no known order of joints gives a person. Name the joints"):
        read(text)
    assert "not spaced as a person's" in read(text, "kinect_v1")[1][-1]
    frames, _ = read(text, f"joints = {[KINECT_V1.points[joint] for joint in order]}\nrate = 10")
    assert_shows(frames, person(KINECT_V1), 0.1)


def test_a_layout_file_says_everything(read):
    layout = """joints = "kinect_v2"\nfirst_column = 8\ncolumns = ["confidence", "z", "", "x", "y"]\nunits = "in"
        axes = "right up toward"\ntime_column = 2\ntime_unit = "ms"\nperson_column = 3"""
    joints = [cell for x, y, z in person(KINECT_V2) / 0.0254 for cell in (0.5, z, 9, x, y)]
    frames, notes = read(table([[n, 500 * n, 7, 0, 0, 0, 0, *joints] for n in range(4)]), layout)
    assert_shows(frames, person(), 0.5)
    assert (frames[0][0].confidence == 0.5).all()
    assert not notes


@pytest.mark.parametrize(
    ("layout", "complaint"),
    [
        ("kinect_v9", "no layout file"),
        ("azure_kinect", "75 columns do not hold"),
        ("unit = 'm'", "unknown field `unit`"),
        ("joints = ['tail']", "'tail' is no joint"),
        ("axes = 'left right up'", "`axes` says"),
        ("time_column = 99", "no column 99"),
        ("rate = ", "line 1|end of document"),
    ],
)
def test_a_bad_layout_is_refused_with_its_cause(read, layout, complaint):
    with pytest.raises(HanimLiveError, match=complaint):
        read(table([V2.ravel()] * 4), layout)


@pytest.mark.parametrize("mark", ",. ")
def test_ticks_may_have_their_thousands_marked(read, mark):
    ticks = [f'"{89_810_293_609 + 400_000 * n:_}"'.replace("_", mark) for n in range(4)]
    frames, _ = read(table([[tick, *(cell for joint in V2 for cell in (*joint, 2))] for tick in ticks]))
    assert_shows(frames, person(), 0.04)


def test_negatives_in_brackets_are_named_as_the_cause(read):
    cells = [f"({-cell:.3f})" if cell < 0 else cell for joint in V2 - (0, 1, 0) for cell in (*joint, 2)]
    with pytest.raises(HanimLiveError, match=r"line 1 holds something other than numbers \('\("):
        read(table([[400_000 * n, *cells] for n in range(4)]), "first_column = 2\njoints = 'kinect_v2'")


@pytest.mark.parametrize("place", [0, 2])
def test_a_row_that_starts_with_a_spreadsheets_error_is_no_comment(read, place):
    header = [f"{name}_{axis}" for name in NAMES for axis in "XYZ"]
    rows = [[*V2.ravel()] for _ in range(4)]
    rows[place][0] = "#N/A"
    frames, _ = read(table([*rows, ["# The end"]], header))
    assert_shows(frames, person(), 1 / 30)
    assert [seen.confidence[0] > 0 for (seen,) in frames] == [n != place for n in range(4)]
    rows[place][0] = "#DIV/0!"
    with pytest.raises(HanimLiveError, match=f"line {place + 2} .*#DIV/0!"):
        read(table(rows, header))


@pytest.mark.parametrize("times", ["0 s,0.04 s,0.08 s,0.12 s", "0ms,40ms,80ms,120ms"])
def test_times_may_carry_their_unit(read, times):
    header = ["Time", *(f"{name}_{axis}" for name in NAMES for axis in "XYZ")]
    frames, _ = read(table([[time, *V2.ravel()] for time in times.split(",")], header))
    assert_shows(frames, person(), 0.04)
