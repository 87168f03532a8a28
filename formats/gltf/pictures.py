"""The pictures of a glTF file's textures, in the kinds that every reader takes: PNG and JPEG."""

import warnings
from io import BytesIO

from PIL import Image

from formats.gltf.document import Json, extension

_KINDS = "PNG", "JPEG", "WEBP"
_JPEG_QUALITY = 95
_DAMAGE = OSError, ValueError, SyntaxError  # What Pillow raises for a damaged picture.
DAMAGE = *_DAMAGE, Image.DecompressionBombError


def source_of(texture: Json) -> int | None:
    source: int | None = extension(texture, "EXT_texture_webp").get("source", texture.get("source"))
    return source


def opened(data: bytes | None) -> Image.Image | None:
    """Only its header is read yet. None for another kind, and Pillow's own error for one of absurd size."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return Image.open(BytesIO(data or b""), formats=_KINDS)
    except _DAMAGE:
        return None


def portable(data: bytes, picture: Image.Image, shrink: int = 1) -> bytes:
    """`picture` is `data`, opened. Its sides are divided by `shrink`."""
    if picture.format != "WEBP" and shrink == 1:
        return data
    bands = picture.convert("RGBA" if picture.has_transparency_data else "RGB").split()
    # Band by band, because the colour under a hole counts if the material is opaque.
    smaller = Image.merge("RGBA"[: len(bands)], [band.reduce(shrink) for band in bands])
    smaller.save(file := BytesIO(), "PNG" if len(bands) == 4 else "JPEG", quality=_JPEG_QUALITY, compress_level=2)
    return file.getvalue()
