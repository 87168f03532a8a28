"""A motion as bytes, for keeping inside a take or a cache: a NumPy .npz archive of its arrays."""

import io
import zipfile

import numpy as np

from humanoid.motion import Motion
from humanoid.skeleton import Skeleton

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
    )
    return buffer.getvalue()


def unpack_motion(packed: bytes) -> Motion:
    """Raises ValueError if the bytes are not a whole motion."""
    try:
        with np.load(io.BytesIO(packed)) as archive:
            if sum(member.file_size for member in archive.zip.infolist()) > MAX_ARCHIVE_BYTES:
                raise ValueError(f"a stored motion is over {MAX_ARCHIVE_BYTES >> 30} GiB")
            a = dict(archive)
        names, parents, frames = tuple(a["names"].tolist()), tuple(a["parents"].tolist()), len(a["times_s"])
        if (
            not frames
            or parents[0] != -1
            or len(parents) != len(names)
            or not all(0 <= p < j for j, p in enumerate(parents[1:], 1))
        ):
            raise ValueError("a stored motion has no frames or no skeleton")
        return Motion(
            Skeleton(names, parents, a["centers_m"].reshape(len(names), 3)),
            a["times_s"],
            a["translations_m"].reshape(frames, 3),
            a["rotations"].reshape(frames, len(names), 4).astype(float),
            a["contacts"].reshape(frames, 2),
            a["measured"].reshape(frames),
            a["expressions"].reshape(frames, -1).astype(float) if a["expressions"].size else None,
        )
    except (zipfile.BadZipFile, KeyError, IndexError, EOFError) as error:
        raise ValueError(f"a stored motion is damaged: {error}") from error
