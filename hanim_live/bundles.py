"""A take's export as one download, however many people are in it."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile


def bundled(file_name: str, files: Sequence[Path]) -> tuple[str, bytes]:
    """The name and content of the one file, or of a ZIP archive of several."""
    if len(files) == 1:
        return file_name, files[0].read_bytes()
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for file in files:
            archive.write(file, file.name)
    return f"{file_name}.zip", packed.getvalue()
