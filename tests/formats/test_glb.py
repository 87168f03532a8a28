"""What X3D 4 says that a shape looks like, in glTF's terms."""

import base64
import io
import json
import struct

import numpy as np
import pytest
from PIL import Image

from formats.gltf.materials import texture_places
from formats.gltf.writing import write_glb
from formats.x3d.scene.node import Node
from humanoid.behaviours import behaviour


def picture(mode="RGB", **fields):
    Image.new(mode, (1, 1)).save(file := io.BytesIO(), "png")
    return Node(
        "ImageTexture", {"url": f'"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"', **fields}
    )


def shape(appearance, **fields):
    mesh = Node("TriangleSet").add(Node("Coordinate", {"point": "0 0 0 1 0 0 0 1 0"}), to="coord")
    mesh.add(Node("TextureCoordinate", {"point": "0 0 1 0 0 1"}), to="texCoord")
    return Node("Shape", fields).add(appearance, to="appearance").add(mesh, to="geometry")


def painted(paint, **fields):
    return shape(Node("Appearance", fields).add(paint, to="material"))


@pytest.fixture
def written(tmp_path):
    def write(*shapes):
        motion = behaviour("wave", 0.1)
        joints = (Node("HAnimJoint", {"name": name}) for name in motion.skeleton.names)
        write_glb(motion, tmp_path / "a.glb", Node("HAnimHumanoid").add(*joints, to="skeleton").add(*shapes, to="skin"))
        data = (tmp_path / "a.glb").read_bytes()
        return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])

    return write


def test_each_kind_of_material_keeps_its_colour(written):
    plain, physical, unlit = written(
        painted(Node("Material", {"diffuseColor": "0.5 0 0", "emissiveColor": "0 1 0"})),
        painted(Node("PhysicalMaterial", {"baseColor": "0 0.5 0", "roughness": "0.25"})),
        painted(Node("UnlitMaterial", {"emissiveColor": "0 0 1", "transparency": "0.25"})),
    )["materials"]
    assert plain["pbrMetallicRoughness"]["baseColorFactor"] == pytest.approx([0.214, 0, 0, 1], abs=1e-3)
    assert plain["emissiveFactor"] == pytest.approx([0, 1, 0])
    expected = {"baseColorFactor": [0, 0.5, 0, 1], "metallicFactor": 1, "roughnessFactor": 0.25}
    assert physical["pbrMetallicRoughness"] == expected
    assert unlit["pbrMetallicRoughness"]["baseColorFactor"] == pytest.approx([0, 0, 1, 0.75])


def test_a_normal_map_is_not_taken_for_the_colour(written):
    paint = Node("PhysicalMaterial").add(picture(), to="normalTexture")
    assert "textures" not in written(painted(paint))
    gltf = written(painted(paint.add(picture(repeatS="false"), to="baseTexture")))
    assert gltf["samplers"] == [{"wrapS": 33071, "wrapT": 10497}]


@pytest.mark.parametrize(
    ("mode", "asked", "expected"),
    [("RGB", "AUTO", "OPAQUE"), ("RGBA", "AUTO", "MASK"), ("RGBA", "OPAQUE", "OPAQUE"), ("RGBA", "BLEND", "BLEND")],
)
def test_a_pictures_holes_stay_holes(written, mode, asked, expected):
    gltf = written(shape(Node("Appearance", {"alphaMode": asked}).add(picture(mode), to="texture")))
    assert gltf["materials"][0]["alphaMode"] == expected


def test_hidden_shapes_are_left_out(written):
    seen, hidden = shape(Node("Appearance")), shape(Node("Appearance"), visible="false")
    assert len(written(seen, hidden, Node("Group", {"visible": "false"}).add(seen))["meshes"][0]["primitives"]) == 1


def test_a_texture_transform_moves_then_turns_then_scales():
    fields = {"translation": "0.1 0", "center": "0.2 0", "rotation": str(np.pi / 2), "scale": "1 2"}
    moved = shape(Node("Appearance").add(Node("TextureTransform", fields), to="textureTransform"))
    assert texture_places(moved, np.array([[0.1, 0.0]]))[0] == pytest.approx([-0.2, 1 - 0.8])
