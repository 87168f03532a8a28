"""A motion as bytes, for keeping inside a take or a cache: a NumPy .npz archive of its arrays."""

import io
import math
import zipfile
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from formats.soundness import MAX_JOINTS, check_motion, sound_skeleton
from humanoid.arrays import Floats
from humanoid.contacts import widened
from humanoid.marks import MARK_COUNT
from humanoid.motion import Motion

MAX_ARCHIVE_BYTES = 2 << 30


def pack_motion(motion: Motion, *, is_compressed: bool = True) -> bytes:
    skeleton, buffer = motion.skeleton, io.BytesIO()
    face = np.empty((len(motion), 0)) if motion.expressions is None else motion.expressions
    (np.savez_compressed if is_compressed else np.savez)(
        buffer,
        names=skeleton.names,
        parents=skeleton.parents,
        centers_m=skeleton.centers_m,
        times_s=motion.times_s,
        translations_m=motion.translations_m,
        rotations=motion.rotations.astype(np.float32),
        contacts=motion.contacts,
        measured=motion.measured,
        expressions=face.astype(np.float32),
        marks=np.empty(0, np.uint8) if motion.marks is None else motion.marks,
    )
    return buffer.getvalue()


def unpack_motion(packed: bytes) -> Motion:
    """Raises ValueError if the bytes are not a whole motion."""
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_ARCHIVE_BYTES:
                raise ValueError(f"a stored motion is over {MAX_ARCHIVE_BYTES >> 30} GiB")
            a = {member.filename.removesuffix(".npy"): _array(archive, member) for member in archive.infolist()}
        if len(a["names"]) > MAX_JOINTS or a["parents"].shape != a["names"].shape:
            raise ValueError("a stored motion has no skeleton")
        skeleton = sound_skeleton(a["names"].tolist(), a["parents"].tolist(), _floats(a["centers_m"]))
        frames = len(a["times_s"])
        motion = Motion(
            skeleton,
            _floats(a["times_s"]).reshape(frames),
            _floats(a["translations_m"]).reshape(frames, 3),
            _floats(a["rotations"]).reshape(frames, len(skeleton.names), 4),
            widened(a["contacts"].astype(bool, casting="safe").reshape(frames, -1)),
            a["measured"].astype(bool, casting="safe").reshape(frames),
            _floats(a["expressions"]).reshape(frames, -1) if a["expressions"].size else None,
            a["marks"].astype(np.uint8, casting="safe").reshape(frames, MARK_COUNT)
            if len(a.get("marks", ()))
            else None,
        )
    except (zipfile.BadZipFile, zlib.error, LookupError, EOFError, TypeError, RuntimeError, OSError) as error:
        raise ValueError(f"a stored motion is damaged: {error}") from error
    check_motion(motion)
    return motion


def _array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> NDArray[Any]:
    """NumPy would set aside whatever memory the header claims."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # Others are unpacked without a bound.
        raise ValueError("a stored motion is compressed in an unknown way")
    with archive.open(member) as file:
        np.lib.format.read_magic(file)
        shape, _, kind = np.lib.format.read_array_header_1_0(file)
        if not 0 <= math.prod(shape) * max(kind.itemsize, 1) <= member.file_size:
            raise ValueError("a stored motion is shorter than it claims")
        file.seek(0)
        return np.lib.format.read_array(file)


def _floats(array: NDArray[Any]) -> Floats:
    return array.astype(float, casting="safe", copy=False)
