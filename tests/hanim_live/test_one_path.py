"""Every kind of source gives the same motion through the commands, both pages, folder conversion and Python."""

import asyncio
import csv
import io
import shutil
import zipfile
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

import hanim_live
from capture.files.playback import paced
from formats import take as take_file
from formats.take.edits import read_edits
from hanim_live import HanimLiveError, Take
from hanim_live.archive import batch, job
from hanim_live.figures import built_in_figure
from hanim_live.live.downloads import Downloads
from hanim_live.sources.opening import DEMO_TAKE, open_recording
from hanim_live.sources.options import SourceOptions
from humanoid.behaviours import behaviour
from humanoid.face import EXPRESSIONS
from stream.figures import Figures
from tests.commands import run
from tests.hanim_live.test_studio_session import Client
from tests.marker_files import marked, trc_text
from tests.sensor_files import ntu_text, person, v2_csv_text

OPTIONS = {
    "usual": ([], {}),
    "no parts": (["--no-hands", "--no-face"], {"hands": False, "face": False}),
    "wide lens": (["--fov", "100"], {"field_of_view_deg": 100}),
}


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    (folder / "kinect.csv").write_text(v2_csv_text(np.arange(30) / 30))
    (folder / "markers.trc").write_text(trc_text(marked(behaviour("walk", 1))))
    hanim_live.write_motion(behaviour("wave", 1), folder / "motion.bvh")
    frames = zip(take_file.read_observations(DEMO_TAKE), take_file.read_poses(DEMO_TAKE), strict=True)
    take_file.write_take(islice(frames, 100, 190), folder / "filmed.take")
    edited = Take(shutil.copy(folder / "filmed.take", folder / "edited.take"))
    edited.edit("trim", start_s=0.25, end_s=1.25)
    edited.edit("mirror")
    Take.create(folder / "made.take", "walk", 1).edit("retime", speed=2)
    (folder / "pair").write_text(ntu_text([{1: person(x=-0.5), 2: person(x=1, distance=3.5)}] * 30))
    run("convert", folder / "pair", "--people", 2, "-o", folder / "pair.take")
    Take(shutil.copy(folder / "pair.take", folder / "edited_pair.take")).edit("trim", end_s=0.5)
    return folder


@pytest.fixture(autouse=True)
def _in_this_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(batch, "on_this_machine", lambda jobs, _: ((each, job.run(each)) for each in jobs))


def table(content):
    """The columns of a CSV export, by name."""
    return np.genfromtxt(io.BytesIO(content), delimiter=",", names=True)


def tables_in(folder):
    return [table(path.read_bytes()) for path in sorted(Path(folder).glob("*.csv")) if "summary" not in path.name]


def tables_of_download(name, content):
    if not name.endswith(".zip"):
        return [table(content)]
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return [table(archive.read(member)) for member in sorted(archive.namelist())]


def by_command(source, flags, _):
    Path("command").mkdir()
    run("convert", source, "-o", "command/out.csv", *flags)
    return tables_in("command")


def by_folder(source, flags, _):
    run("convert", source, "-o", "folder/", "--format", "csv", *flags)
    return tables_in("folder")


def by_python(source, _, keywords):
    Path("python").mkdir()
    hanim_live.write_motion(hanim_live.solve(hanim_live.observe(source, **keywords)), "python/out.csv")
    return tables_in("python")


def by_way_of_a_take(source, flags, _):
    Path("take").mkdir()
    run("convert", source, "-o", "between.take", *flags)
    Take("between.take").export("take/out.csv")
    return tables_in("take")


def by_studio(source, _, keywords):
    client = Client(Path.cwd())
    client.session.surroundings = client.session.surroundings._replace(options=SourceOptions(**keywords))
    client.upload(source.name, source.read_bytes())
    answer = client.ask("export", name=client.ask("import")["name"], format="csv")
    return tables_of_download(answer["file_name"], answer["payload"])


def assert_alike(ours, theirs, route):
    """A take holds single precision, so results may differ by a few units of the last decimal that is written."""
    assert (len(theirs), theirs.dtype.names) == (len(ours), ours.dtype.names), route
    for name in ours.dtype.names:
        difference = (theirs[name] - ours[name] + 180) % 360 - 180
        assert np.abs(difference).max() < (0.05 if "_deg" in name else 0.002), (route, name)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, "usual") for name in ("kinect.csv", "markers.trc", "made.take", "pair.take", "edited_pair.take")),
        *((name, options) for name in ("filmed.take", "edited.take") for options in OPTIONS),
        *(("motion.bvh", options) for options in ("usual", "no parts")),
        ("video", "no parts"),
    ],
)
def test_every_route_gives_the_same_motion(sources, request, name, options):
    source = sources / name
    if name == "video":
        source = request.getfixturevalue("shared") / "cases/upright_frontal.mp4"
    expected = by_command(source, *OPTIONS[options])
    assert len(expected) == (2 if "pair" in name else 1)
    for route in by_folder, by_python, by_way_of_a_take, by_studio:
        found = route(source, *OPTIONS[options])
        assert len(found) == (1 if route is by_python else len(expected))
        for ours, theirs in zip(expected, found, strict=False):
            assert_alike(ours, theirs, route.__name__)


@pytest.mark.parametrize("name", ["edited.take", "edited_pair.take"])
def test_the_live_page_plays_and_downloads_what_convert_writes(sources, name):
    expected = by_command(sources / name, [], {})
    downloads = Downloads(Figures(built_in_figure(), lambda _: lambda pose: pose))
    downloaded = tables_of_download(*asyncio.run(downloads.export(name.replace(".take", ".csv"), [sources / name])))
    *_, last = paced(open_recording(sources / name).motions(), loop=False)
    for place, (ours, theirs) in enumerate(zip(expected, downloaded, strict=True)):
        assert_alike(ours, theirs, "download")
        assert last[place].time_s == pytest.approx(ours["time_s"][-1], abs=1e-4)
        assert last[place].joint_positions_m()[0, 0] == pytest.approx(ours["humanoid_root_x_m"][-1], abs=1e-4)


def test_edits_apply_in_python_and_the_raw_observations_are_still_there(sources):
    path = sources / "edited.take"
    assert hanim_live.solve(hanim_live.observe(path)).times_s[-1] == pytest.approx(1, abs=0.02)
    assert len(hanim_live.solve(hanim_live.observe(path, raw=True))) == len(list(hanim_live.observe(path))) == 90


@pytest.mark.parametrize("name", ["filmed.take", "edited.take", "stored.take"])
def test_parts_that_are_left_out_are_not_exported(sources, name):
    source = sources / name
    if name == "stored.take":
        source = Take.create(name, sources / "edited.take").path
    run("convert", source, "-o", "all.csv")
    run("convert", source, "-o", "body.csv", "--no-face", "--no-hands")
    everything, body = (table(Path(each).read_bytes()) for each in ("all.csv", "body.csv"))
    assert set(EXPRESSIONS) <= set(everything.dtype.names) and not set(EXPRESSIONS) & set(body.dtype.names)
    knuckle = "l_metacarpophalangeal_2_z_deg"
    assert np.ptp(everything[knuckle]) > 1 and np.ptp(body[knuckle]) == 0


def test_a_field_of_view_replaces_the_one_that_a_take_was_recorded_with(sources):
    path = sources / "filmed.take"
    lenses = {seen.camera for seen in hanim_live.observe(path, field_of_view_deg=90)}
    assert [lens.focal_px / max(lens.width_px, lens.height_px) for lens in lenses] == [pytest.approx(0.5)]
    usual, wide = (hanim_live.solve(hanim_live.observe(path, field_of_view_deg=deg)) for deg in (None, 90))
    assert np.abs(wide.translations_m - usual.translations_m).max() > 0.01


@pytest.mark.parametrize("flags", [[], ["--no-face"]])
def test_a_copy_of_a_take_has_its_observations_edits_and_undone_edits(sources, flags):
    original = Take(shutil.copy(sources / "edited.take", "a.take"))
    original.edit("join", source=sources / "filmed.take")
    original.edit("in_place")
    original.undo()
    run("convert", "a.take", "-o", "b.take", *flags)
    assert Take("b.take").edits == original.edits and len(read_edits(Path("b.take"), undone=True)) == 1
    assert len(list(take_file.read_observations(Path("b.take")))) == 90
    assert (Take("b.take").motion().expressions is None) == bool(flags)


@pytest.mark.parametrize("name", ["pair.take", "edited_pair.take"])
def test_people_limits_a_take_and_the_closing_line_says_so(sources, name):
    wrote, closing = run("convert", sources / name, "-o", "one.bvh", "--people", 1)
    assert wrote == "Wrote one.bvh" and "2 people" in closing


@pytest.mark.parametrize(
    ("name", "out", "flags"),
    [
        ("kinect.csv", "a.bvh", ["--fov", "60"]),
        ("pair.take", "a.bvh", ["--fov", "60"]),
        ("motion.bvh", "a.bvh", ["--input-fps", "60"]),
        ("filmed.take", "a.bvh", ["--animation", "run"]),
        ("made.take", "a.bvh", ["--causal"]),
        ("edited.take", "a.bvh", ["--preview", "a.mp4"]),
        ("kinect.csv", "a.take", ["--fps", "24"]),
        ("kinect.csv", "a.take", ["--loa", "1"]),
        ("kinect.csv", "a.bvh", ["--loa", "1", "--avatar", "a.x3d"]),
    ],
)
def test_an_option_that_cannot_work_is_refused_by_name(sources, name, out, flags):
    with pytest.raises(HanimLiveError, match=flags[0]):
        run("convert", sources / name, "-o", out, *flags)
    assert not list(Path().iterdir())


def test_made_up_frames_are_counted_by_the_command_the_summary_and_the_take(sources):
    frames = list(zip(take_file.read_observations(DEMO_TAKE), take_file.read_poses(DEMO_TAKE), strict=True))[:60]
    for number, (seen, pose) in list(enumerate(frames))[40:]:
        frames[number] = hanim_live.Observation.of(seen.time_s, seen.layout), replace(pose, measured=False)
    take_file.write_take(frames, Path("gap.take"))
    sentence = "20 of 60 frames were made up, where nobody was seen."
    assert run("convert", "gap.take", "-o", "gap.bvh")[-1] == f"Guessed or left out: {sentence}"
    assert Take("gap.take").notes == [sentence]
    run("convert", "gap.take", "-o", "folder/")
    with open("folder/convert-summary.csv", encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["message"] == sentence
    assert (
        run("convert", sources / "filmed.take", "-o", "whole.bvh", "--up", "y")[-1]
        == "Nothing was guessed or left out."
    )


def test_the_time_for_which_a_takes_camera_was_lost_is_marked_as_made_up():
    frames = list(zip(take_file.read_observations(DEMO_TAKE), take_file.read_poses(DEMO_TAKE), strict=True))
    take_file.write_take(frames[:40] + frames[100:140], Path("lost.take"))
    assert "60 of 140 frames were made up" in run("convert", "lost.take", "-o", "lost.csv")[-1]
    assert table(Path("lost.csv").read_bytes())["filled"].sum() == 60


def test_an_edited_take_with_a_place_for_somebody_who_never_came_converts():
    frames = list(islice(zip(take_file.read_observations(DEMO_TAKE), take_file.read_poses(DEMO_TAKE), strict=True), 20))
    nobody = [(hanim_live.Observation.of(seen.time_s, seen.layout, person=1), pose) for seen, pose in frames]
    take_file.write_take(frames + nobody, Path("alone.take"))
    Take("alone.take").edit("mirror")
    assert run("convert", "alone.take", "-o", "out.bvh")[:-1] == ["Wrote out-1.bvh"]


@pytest.mark.parametrize("cut_after", [b"<HAnimSegment", b"<HAnimMotion"])
def test_a_figure_that_is_cut_short_is_called_so_whatever_it_is_converted_to(cut_after):
    hanim_live.write_motion(behaviour("wave", 0.2), "whole.x3d")
    Path("cut.x3d").write_bytes(b"".join(Path("whole.x3d").read_bytes().partition(cut_after)[:2]))
    with pytest.raises(HanimLiveError, match=r"cut\.x3d, line \d+"):
        run("convert", "cut.x3d", "-o", "out.bvh")


@pytest.mark.parametrize(
    ("name", "people", "observed", "edits"),
    [("edited.take", 1, 480, ["trim", "mirror"]), ("two_people.take", 2, None, []), ("made.take", 1, 0, [])],
)
def test_a_take_of_the_first_format_opens_whole(shared, name, people, observed, edits):
    Path(name).write_bytes((shared / "released" / name).read_bytes())
    take = Take(name)
    assert (take.people, [edit["kind"] for edit in take.edits]) == (people, edits)
    assert observed is None or len(list(take_file.read_observations(take.path))) == observed
    assert all(take.motion(person + 1).measured.any() for person in range(people))
    assert len(take.export("out.bvh")) == people
