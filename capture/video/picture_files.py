"""Which of a folder's pictures are a video's frames."""

from pathlib import Path

from capture.files.numbered_files import sequences_among

SUFFIXES = ".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"


def picture_sequences(folder: Path) -> list[dict[int, Path]]:
    files = (file for file in folder.iterdir() if file.suffix.lower() in SUFFIXES) if folder.is_dir() else ()
    return [numbered for numbered in sequences_among(files) if len(numbered) > 1]
