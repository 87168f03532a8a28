"""A character is data, and a bad one gets one line."""

import copy
import random
from contextlib import suppress

import pytest
from lxml import etree
from PIL import Image

from formats.characters import parse_character, read_character
from formats.gltf.own_rig import animated_character
from hanim_live import HanimLiveError, Motion, Pose
from humanoid import rotations
from tests.characters import character, picture
from tests.commands import refusal


def refused(gltf, folder):
    gltf.save(folder / "a.glb")
    line = refusal("convert", "a.glb", "-o", "a.x3d", "--animation", "none", folder=folder)
    assert "a.glb" in line and [file.name for file in folder.iterdir()] == ["a.glb"]
    return line


@pytest.mark.parametrize(
    "address", ["../secret.png", "{folder}/secret.png", "link.png", "http://127.0.0.1:9/secret.png"]
)
def test_a_picture_outside_its_folder_is_not_read(tmp_path, address):
    (tmp_path / "secret.png").write_bytes(picture())
    (tmp_path / "own").mkdir()
    with suppress(OSError):  # Windows may not allow links.
        (tmp_path / "own/link.png").symlink_to(tmp_path / "secret.png")
    gltf = character()
    gltf.json["images"] = [{"uri": address.format(folder=tmp_path.as_posix())}]
    figure = read_character(gltf.save(tmp_path / "own/a.glb"))
    assert not figure.files and "not PNG, JPEG or WebP pictures in its folder" in figure.notes[0]


def test_its_text_stays_text():
    gltf, markup = character(1), '"/><Script url="javascript:x"/>\ud800'
    gltf.json["nodes"][5]["name"] = gltf.json["extensions"]["VRMC_vrm"]["meta"]["name"] = markup
    gltf.json["meshes"][0]["extras"]["targetNames"] = [markup]
    assert not etree.fromstring(parse_character(gltf.glb(), "a.vrm", {}.get).to_x3d()).xpath("//Script")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda own: own["accessors"][0].update(count=10**9), "1,000,000 points"),
        (lambda own: own["nodes"].extend([{}] * 10_000), "10,000 nodes"),
        (lambda own: own["nodes"].extend([{"mesh": 0}] * 700), "2,000 primitives"),
        (lambda own: own["meshes"][0]["primitives"][0]["targets"].extend([{}] * 1000), "1,000 morph targets"),
        (lambda own: own["nodes"][3]["children"].append(1), "two parents"),
        (lambda own: own["nodes"][-1].pop("mesh"), "no mesh"),
        (lambda own: own["nodes"][-1].pop("skin"), "No person's trunk"),
    ],
)
def test_what_is_no_character_or_is_past_a_limit_is_refused(tmp_path, change, said):
    change((gltf := character()).json)
    assert said in refused(gltf, tmp_path)


def test_a_few_bytes_that_unpack_to_gigabytes_are_refused(tmp_path):
    gltf = character()
    layout = {"buffer": 0, "byteLength": 9, "count": 10**9, "byteStride": 12, "mode": "ATTRIBUTES"}
    gltf.json["bufferViews"][0]["extensions"] = {"EXT_meshopt_compression": layout}
    assert "unpacks to more than" in refused(gltf, tmp_path)


def test_a_huge_picture_is_refused_and_a_large_one_is_halved(tmp_path):
    gltf = character()
    gltf.json["images"][0]["bufferView"] = gltf.view(picture(size=(8193, 1)))
    assert "8,192 pixels" in refused(gltf, tmp_path)
    gltf.json["images"][0]["bufferView"] = gltf.view(picture(size=(8192, 2)))
    (tmp_path / "a.png").write_bytes(*parse_character(gltf.glb(), "a.glb", {}.get).files.values())
    with Image.open(tmp_path / "a.png") as halved:
        assert halved.size == (4096, 1) and halved.getpixel((4095, 0)) == (0, 255, 0, 0)


def test_a_file_that_is_cut_short_says_so(tmp_path):
    (tmp_path / "a.vrm").write_bytes(character(1).glb()[:-100])
    assert "cut short" in refusal("demo", "--no-browser", "--port", "0", "--avatar", "a.vrm", folder=tmp_path)
    assert "frames" not in refusal("convert", "a.vrm", "-o", "a.x3d", folder=tmp_path)


def places_in(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places_in(value[key])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("vrm", [0, 1])
def test_any_value_in_its_json_may_be_wrong(vrm):
    dice, sound, outcomes = random.Random(vrm), character(vrm), set()
    wrong = None, -1, 0, 3, 10**6, 1e300, float("nan"), "x", [], {}, [1], True
    for _ in range(100):
        gltf = copy.deepcopy(sound)
        owner, key = dice.choice(
            list(places_in(gltf.json[dice.choice([*gltf.json, "extensions"])])) or [(gltf.json, "scene")]
        )
        owner[key] = dice.choice(wrong)
        try:
            figure = parse_character(gltf.glb(), "a.vrm", {}.get)
            assert b"nan" not in figure.to_x3d()
            still = Pose(
                0, figure.skeleton, figure.skeleton.centers_m[0], rotations.identity(len(figure.skeleton.names))
            )
            assert animated_character(Motion.from_poses([still]), figure.character, "take").startswith(b"glTF")
            outcomes.add("read")
        except HanimLiveError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
