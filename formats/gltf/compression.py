"""Unpacks what meshopt and Draco have compressed. Damage is a ValueError."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from formats.motions.clip import MotionError

MESHOPT = "EXT_meshopt_compression", "KHR_meshopt_compression"
DRACO = "KHR_draco_mesh_compression"


def meshopt_bytes(packed: bytes, layout: Mapping[str, Any]) -> bytes:
    count, stride, mode, kind = layout["count"], layout["byteStride"], layout["mode"], layout.get("filter", "NONE")
    # The library asserts these, which would end the process.
    strides = {"NONE": range(4, 257, 4), "OCTAHEDRAL": (4, 8), "QUATERNION": (8,), "COLOR": (4, 8)}
    fits = stride in strides.get(kind, strides["NONE"]) if mode == "ATTRIBUTES" else stride in (2, 4) and kind == "NONE"
    if not fits or (mode == "TRIANGLES" and count % 3):
        raise ValueError("a meshopt buffer has an impossible layout")
    with _unpacking("meshopt"):
        import meshopt

        return bytes(np.asarray(meshopt.decode_gltf_buffer(packed, count, stride, mode, kind)).tobytes())


def draco_mesh(packed: bytes, ids: Mapping[str, int]) -> tuple[dict[str, NDArray[Any]], NDArray[Any]]:
    """Each attribute's values as they were stored, and the (triangles, 3) corners."""
    with _unpacking("Draco"):
        import DracoPy

        mesh = DracoPy.decode(packed)
        return {name: mesh.get_attribute_by_unique_id(own)["data"] for name, own in ids.items()}, mesh.faces


@contextmanager
def _unpacking(method: str) -> Iterator[None]:
    try:
        yield
    except ImportError:
        problem = f"It is compressed with {method}, whose library is not installed"
        raise MotionError(f"{problem}. Reinstall hanim-live, or export it without compression.") from None
    except Exception:  # Each library has errors of its own.
        raise ValueError(f"its {method} data is damaged") from None
