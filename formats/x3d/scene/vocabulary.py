"""The nodes and fields that a figure may keep. Whatever is not listed here never reaches a page or an export."""

from typing import NamedTuple


class NodeKind(NamedTuple):
    held_in: str  # The field that holds it unless the file says otherwise.
    values: frozenset[str]
    holds: frozenset[str]  # Its fields that hold nodes.


def _kind(held_in: str, values: str, holds: str = "") -> NodeKind:
    return NodeKind(held_in, frozenset(values.split()), frozenset([*holds.split(), "metadata"]))


_PLACE = "translation rotation scale scaleOrientation center visible"
_MESH = "ccw solid colorPerVertex normalPerVertex"
_VERTICES = "coord color normal texCoord"
_MAPPED = "baseTexture emissiveTexture normalTexture occlusionTexture"
_FILTERS = "magnificationFilter minificationFilter boundaryModeS boundaryModeT"

KINDS = {
    "HAnimHumanoid": _kind(
        "children", "name info loa version description", "skeleton skin skinCoord skinNormal viewpoints"
    ),
    "HAnimJoint": _kind(
        "children",
        f"{_PLACE} name description llimit ulimit limitOrientation stiffness skinCoordIndex skinCoordWeight",
        "children displacers",
    ),
    "HAnimSegment": _kind(
        "children", "name description visible mass centerOfMass momentsOfInertia", "children coord displacers"
    ),
    "HAnimSite": _kind("children", f"{_PLACE} name description", "children"),
    "HAnimDisplacer": _kind("displacers", "name description coordIndex displacements weight"),
    "Group": _kind("children", "visible", "children"),
    "Transform": _kind("children", _PLACE, "children"),
    "Billboard": _kind("children", "axisOfRotation", "children"),
    "Switch": _kind("children", "whichChoice", "children"),
    "Viewpoint": _kind("children", "description position orientation fieldOfView centerOfRotation"),
    "Shape": _kind("children", "visible", "appearance geometry"),
    "Appearance": _kind("appearance", "alphaMode alphaCutoff", "material texture textureTransform"),
    "Material": _kind(
        "material",
        "ambientIntensity diffuseColor emissiveColor shininess specularColor transparency",
        "diffuseTexture emissiveTexture normalTexture",
    ),
    "PhysicalMaterial": _kind(
        "material", "baseColor emissiveColor metallic roughness transparency", f"{_MAPPED} metallicRoughnessTexture"
    ),
    "UnlitMaterial": _kind("material", "emissiveColor transparency", "emissiveTexture"),
    "ImageTexture": _kind("texture", "url repeatS repeatT", "textureProperties"),
    "TextureProperties": _kind("textureProperties", f"{_FILTERS} generateMipMaps"),
    "PixelTexture": _kind("texture", "image repeatS repeatT"),
    "TextureTransform": _kind("textureTransform", "center rotation scale translation"),
    "IndexedFaceSet": _kind(
        "geometry", f"{_MESH} convex creaseAngle coordIndex colorIndex normalIndex texCoordIndex", _VERTICES
    ),
    **{
        f"Indexed{kind}Set": _kind("geometry", f"{_MESH} index", _VERTICES)
        for kind in ("Triangle", "TriangleFan", "TriangleStrip", "Quad")
    },
    "TriangleSet": _kind("geometry", _MESH, _VERTICES),
    "QuadSet": _kind("geometry", _MESH, _VERTICES),
    "TriangleFanSet": _kind("geometry", f"{_MESH} fanCount", _VERTICES),
    "TriangleStripSet": _kind("geometry", f"{_MESH} stripCount", _VERTICES),
    "IndexedLineSet": _kind("geometry", "coordIndex colorIndex colorPerVertex", "coord color"),
    "LineSet": _kind("geometry", "vertexCount", "coord color"),
    "PointSet": _kind("geometry", "", "coord color"),
    "Extrusion": _kind("geometry", "beginCap endCap ccw convex solid creaseAngle crossSection orientation scale spine"),
    "Box": _kind("geometry", "size solid"),
    "Sphere": _kind("geometry", "radius solid"),
    "Cone": _kind("geometry", "bottomRadius height side bottom solid"),
    "Cylinder": _kind("geometry", "radius height side top bottom solid"),
    "Text": _kind("geometry", "string length maxExtent solid", "fontStyle"),
    "FontStyle": _kind("fontStyle", "family justify size spacing style"),
    "Coordinate": _kind("coord", "point"),
    "Normal": _kind("normal", "vector"),
    "Color": _kind("color", "color"),
    "ColorRGBA": _kind("color", "color"),
    "TextureCoordinate": _kind("texCoord", "point"),
    "MetadataSet": _kind("metadata", "name reference", "value"),
    **{
        f"Metadata{kind}": _kind("metadata", "name reference value")
        for kind in ("String", "Float", "Double", "Integer")
    },
}

STRING_LISTS = frozenset({"url", "info", "string", "family", "justify"})
STRINGS = frozenset({"name", "description", "version", "reference", "alphaMode", "style", *_FILTERS.split()})
BOOLEANS = frozenset(
    {*_MESH.split(), "visible", "convex", "repeatS", "repeatT", "beginCap", "endCap", "side", "top", "bottom"}
    | {"generateMipMaps"}
)


def usual_field(kind: str) -> str:
    if kind in KINDS:
        return KINDS[kind].held_in
    return {"HAnimMotion": "motions", "CoordinateDouble": "coord", "MultiTexture": "texture"}.get(kind, "children")
