"""Says what a file is, when no reader takes it."""

import codecs
import re
from pathlib import Path

from humanoid.errors import HanimLiveError

_UNPACK = "Unpack it, and name what is inside."
_AS_TABLE = "Export its joints as a CSV table with a header such as nose_x, nose_y, nose_z."
_BY_START = {
    (b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!", b"BZh", b"\xfd7zXZ"): ("is compressed", _UNPACK),
    (b"PK\3\4",): ("is a ZIP archive, a spreadsheet or NumPy's .npz", "Unpack it, or save its table as CSV."),
    (b"\xd0\xcf\x11\xe0",): ("is an Office document", "Save its table as CSV."),
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): ("is text in UTF-16", "Save it as UTF-8."),
    (b"\x93NUMPY", b"\x89HDF", b"MATLAB", b"PAR1"): ("holds arrays that do not say which joints they are", _AS_TABLE),
    (b"version https://git-lfs",): ("is only Git LFS's pointer to a file", "Fetch the file with: git lfs pull"),
}


def refuse_stranger(path: Path, head: bytes) -> None:
    """Raises for the kinds that are plainly not video."""
    for starts, (kind, cure) in _BY_START.items():
        if head.startswith(starts):
            raise HanimLiveError(f"{path} {kind}. {cure}")
    text = head.removeprefix(codecs.BOM_UTF8).lstrip()
    if b"\0" not in head and text.startswith((b"{", b"[")):
        kinds = "OpenPose's, COCO's, AlphaPose's, MMPose's, Azure Kinect's or Kinectron's"
        raise HanimLiveError(f"{path} is JSON, but not {kinds}. {_AS_TABLE}")
    if len(text.strip().splitlines()) == 1 and len(re.findall(rb"(?i)[_. ][xyz]\b", text)) > 8 and b"\0" not in head:
        raise HanimLiveError(f"{path} has a header and no rows. Record or export it again.")
    if text.startswith(b"<") and b"<mvnx" in head:
        raise HanimLiveError(f"{path} is Xsens's MVNX, which is not read. Export it from MVN as BVH, FBX or C3D.")
