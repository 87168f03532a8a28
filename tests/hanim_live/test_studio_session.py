"""The studio's requests, answered with no socket or process in between."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from formats.motions.reading import read_mapping
from formats.take import edits as take_edits
from formats.take import read_poses
from hanim_live import Take
from hanim_live.sources.opening import DEMO_TAKE
from hanim_live.studio.importing import MAX_BYTES
from hanim_live.studio.library import draft_motion
from hanim_live.studio.session import Session, Surroundings
from humanoid.edits import edit_from
from humanoid.edits.layers import joints_of


class Client:
    def __init__(self, root):
        self.folder, scratch = root / "takes", root / "scratch"
        scratch.mkdir()
        self.session = Session(self.folder, lambda _: None)
        self.session.surroundings = Surroundings(scratch)

    def send(self, message):
        data = self.session.respond(message)
        end = 4 + int.from_bytes(data[:4], "little")
        return {**json.loads(data[4:end]), "payload": data[end:]}

    def ask(self, request, /, **fields):
        answer = self.send(json.dumps({"type": request, **fields}))
        assert answer["type"] == "done", answer
        return answer

    def refusal(self, request, /, **fields):
        message = self.send(json.dumps({"type": request, **fields}))["message"]
        assert "a fault in hanim-live" not in message
        return message

    def upload(self, name, content):
        self.ask("upload", file_name=name, size_bytes=len(content))
        assert self.send(content)["type"] == "done"

    def names(self):
        return sorted(take["name"] for take in self.ask("list")["takes"])


@pytest.fixture
def client(tmp_path):
    client = Client(tmp_path)
    assert client.names() == []
    client.ask("create", behaviour="walk", duration_s=2)
    return client


def test_a_taken_name_gets_a_number_and_is_never_overwritten(client):
    assert client.ask("create", behaviour="walk", duration_s=1)["name"] == "walk-2"
    assert "already" in client.refusal("rename", name="walk-2", new_name="WALK")
    assert client.ask("open", name="walk")["duration_s"] == pytest.approx(2)


def test_names_that_macos_takes_for_one_are_kept_apart_and_its_hidden_twins_are_not_listed(client):
    client.ask("rename", name="walk", new_name="cafe\u0301")
    client.ask("create", behaviour="walk", duration_s=1)
    assert "already" in client.refusal("rename", name="walk", new_name="caf\u00e9")
    (client.folder / "._walk.take").write_bytes(b"\0\5\26\7")
    assert len(client.names()) == 2


def test_a_deleted_take_comes_back_whole_beside_one_that_took_its_name(client):
    content = (client.folder / "walk.take").read_bytes()
    ticket = client.ask("delete", name="walk")["ticket"]
    assert client.names() == []
    client.ask("create", behaviour="walk", duration_s=1)
    assert client.ask("restore", ticket=ticket)["name"] == "walk-2"
    assert (client.folder / "walk-2.take").read_bytes() == content
    assert "no longer" in client.refusal("restore", ticket=ticket)


@pytest.mark.parametrize("name", ["../out", "..", "a/b", "a\\b", "C:d", "NUL", "<b>é 走", "v1.2"])
def test_any_new_name_stays_in_the_folder_and_opens(client, tmp_path, name):
    given = client.ask("rename", name="walk", new_name=name)["name"]
    assert list(tmp_path.rglob("*.take")) == [client.folder / f"{given}.take"]
    assert client.ask("open", name=given)["frames"] == 61


def test_a_take_outside_the_folder_cannot_be_named(client, tmp_path):
    outside = Take.create(tmp_path / "outside.take").path
    for name in "../outside", str(outside.with_suffix("")):
        for request in "open", "delete":
            assert "no take named" in client.refusal(request, name=name)
        assert "no take named" in client.refusal("edit", name="walk", kind="join", fields={"source": f"{name}.take"})


def test_the_take_being_recorded_is_left_alone(client):
    client.session.surroundings = client.session.surroundings._replace(recording=Path("takes/walk.take"))
    assert client.names() == []
    assert "still being recorded" in client.refusal("delete", name="walk")


def test_the_listed_length_follows_edits_made_elsewhere(client):
    client.ask("open", name="walk")
    assert client.ask("list")["takes"][0]["summary"]["duration_s"] == pytest.approx(2)
    Take(client.folder / "walk.take").edit("trim", end_s=0.5)
    assert client.ask("list")["takes"][0]["summary"] is None
    assert client.ask("summarise", name="walk")["summary"]["duration_s"] == pytest.approx(0.5)


def test_a_draft_is_some_of_the_live_poses_from_the_first_to_the_last():
    live, draft = {pose.time_s: pose for pose in read_poses(DEMO_TAKE)}, draft_motion(DEMO_TAKE)
    assert (draft.times_s[0], draft.times_s[-1]) == (min(live), max(live))
    assert np.diff(draft.times_s[:-1]) == pytest.approx(0.2, abs=0.03)
    assert all(np.array_equal(pose.rotations, live[pose.time_s].rotations) for pose in draft)


def test_a_damaged_take_is_listed_and_says_what_is_wrong(client):
    (client.folder / "cut.take").write_bytes((client.folder / "walk.take").read_bytes()[:3000])
    assert client.names() == ["cut", "walk"]
    assert "damaged" in client.refusal("open", name="cut")


def test_a_preview_moves_the_pelvis_and_stores_nothing(client):
    travel_m = np.frombuffer(client.ask("open", name="walk")["payload"], "<f4", 3 * 61).reshape(-1, 3)
    key = {"kind": "key", "time_s": 1, "move_m": {"pelvis": [0, -0.2, 0]}}
    posed_m = np.frombuffer(client.ask("preview", name="walk", key=key)["payload"], "<f4", 3)
    assert posed_m - travel_m[30] == pytest.approx([0, -0.2, 0], abs=0.01)
    assert Take(client.folder / "walk.take").edits == []


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"format": "bvh", "rate_hz": 10}, b"Frames: 21"),
        ({"format": "bvh", "names": "mixamo", "t_pose": True, "units": "m"}, b"LeftForeArm"),
        ({"format": "x3d"}, b"<HAnimMotion"),
        ({"format": "x3d", "interpolators": True}, b"<OrientationInterpolator"),
        ({"format": "glb"}, b"glTF"),
        ({"format": "html"}, b"<title>walk</title>"),
    ],
)
def test_an_export_has_the_format_and_options_asked_for(client, options, expected):
    assert expected in client.ask("export", name="walk", **options)["payload"]


def test_an_import_follows_a_changed_mapping_and_saves_it_for_convert(client, tmp_path):
    client.upload("../mine.bvh", client.ask("export", name="walk", format="bvh", names="mixamo")["payload"])
    (elbow,) = (theirs for theirs, ours in client.ask("map")["joints"] if ours == "l_elbow")
    assert elbow.endswith("LeftForeArm")
    (tmp_path / "saved.map").write_text(client.ask("map", mapping={elbow: ""})["file"], encoding="utf-8")
    assert read_mapping(tmp_path / "saved.map")[elbow] == ""
    assert client.ask("import", mapping={elbow: ""})["name"] == "mine"
    motion = Take(client.folder / "mine.take").motion()
    names = motion.skeleton.names
    assert np.ptp(motion.rotations[:, names.index("r_elbow")], axis=0).max() > 0.01
    assert "l_elbow" not in names or np.ptp(motion.rotations[:, names.index("l_elbow")], axis=0).max() < 1e-6


def test_a_failed_import_names_the_users_file_and_leaves_no_take(client):
    client.upload("broken.bvh", b"HIERARCHY\nROOT Hips\n{\nOFFSET 0 0")
    assert client.refusal("import").startswith("broken.bvh")
    assert [path.name for path in client.folder.iterdir()] == ["walk.take"]


def test_uploads_are_held_to_their_limit_and_their_stated_size(client):
    assert "4 GiB" in client.refusal("upload", file_name="long.mp4", size_bytes=MAX_BYTES + 1)
    client.ask("upload", file_name="short.mp4", size_bytes=3)
    assert client.send(b"four")["type"] == "error"
    assert "No whole file" in client.refusal("import")


def test_bad_requests_are_answered_with_the_cause(client):
    assert "no request" in client.send("[")["message"]
    assert "`name`" in client.refusal("open")
    assert "speed" in client.refusal("edit", name="walk", kind="retime", fields={"speed": 0})
    assert "stand, walk" in client.refusal("create", behaviour="walk.take", duration_s=1)


def seen(answer):
    return {field: answer[field] for field in ("name", "id", "revision")}


COMMANDS = {
    "edit": {"kind": "mirror"},
    "undo": {},
    "redo": {},
    "rename": {"new_name": "other"},
    "delete": {},
    "export": {"format": "bvh"},
    "preview": {"key": {"kind": "key", "time_s": 0}},
    "loops": {},
}


def edit_it(path):
    Take(path).edit("trim", start_s=0.2)


def replace_it_by_its_copy(path):
    shutil.copy(path, path.with_suffix(".copy")).replace(path)


def copy_another_over_it(path):
    shutil.copyfile(Take.create(path.parent.parent / "run.take", "run", 2).path, path)


@pytest.mark.parametrize("meanwhile", [edit_it, replace_it_by_its_copy, copy_another_over_it])
def test_no_command_acts_on_a_take_that_is_not_as_it_was_seen(client, meanwhile):
    shown, path = seen(client.ask("open", name="walk")), client.folder / "walk.take"
    meanwhile(path)
    content = path.read_bytes()
    for command, fields in COMMANDS.items():
        assert "nothing was done" in client.refusal(command, **shown, **fields)
    assert path.read_bytes() == content


def test_an_edit_that_another_program_overtakes_at_the_last_moment_is_refused(client, monkeypatch):
    shown, path, add_edit = seen(client.ask("open", name="walk")), client.folder / "walk.take", take_edits.add_edit

    def overtaken(*arguments):
        monkeypatch.undo()
        edit_it(path)
        add_edit(*arguments)

    monkeypatch.setattr(take_edits, "add_edit", overtaken)
    assert "changed elsewhere" in client.refusal("edit", **shown, kind="mirror")
    assert [edit["kind"] for edit in Take(path).edits] == ["trim"]


def test_a_take_is_followed_through_a_new_name_and_not_to_the_one_that_took_its_old(client):
    shown = seen(client.ask("open", name="walk"))
    client.ask("rename", name="walk", new_name="stroll")
    client.ask("create", behaviour="walk", duration_s=2)
    answer = client.ask("edit", **shown, kind="mirror")
    assert (answer["name"], answer["id"]) == ("stroll", shown["id"])
    assert Take(client.folder / "walk.take").edits == []


@pytest.mark.parametrize("source", ["walk.take", "wave"])
def test_a_part_that_the_source_lacks_is_not_layered(client, source):
    fields = {"source": source, "parts": ["arms", "face"]}
    assert f"{source} has no face" in client.refusal("edit", name="walk", kind="layer", fields=fields)
    assert Take(client.folder / "walk.take").edits == []


def test_limbs_that_a_motion_file_does_not_have_are_not_layered(client):
    client.upload("armless.bvh", client.ask("export", name="walk", format="bvh")["payload"])
    joints = Take(client.folder / "walk.take").motion().skeleton
    arm = np.array(joints.names)[joints_of(joints, ["left_arm"])]
    client.ask("import", mapping={theirs: "" for theirs, ours in client.ask("map")["joints"] if ours in arm})
    fields = {"source": "armless.take", "parts": ["left_arm", "legs"]}
    assert "has no left arm to" in client.refusal("edit", name="walk", kind="layer", fields=fields)


def test_a_stored_layer_of_a_missing_face_still_opens(client):
    layer = edit_from({"kind": "layer", "source": "wave", "parts": ["face"]})
    take_edits.add_edit(client.folder / "walk.take", take_edits.StoredEdit(layer), {})
    assert client.ask("open", name="walk")["frames"] == 61
