"""The public sources of the training data, and which parts of them are kept out of training."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Repository(NamedTuple):
    name: str  # On GitHub.
    commit: str


# CMU's motion library (mocap.cs.cmu.edu, NSF EIA-0196217) as FBX, in three parts.
MOTIONS = (
    Repository("Juanmaramon/ConquerPlanets", "9723bb374db152ee7e8014f31aae0d4586d82211"),
    Repository("loki1213/Top-Down-shooter", "568ab420698e861602a1ecc04de84b0f3d9b0cb4"),
    Repository("all-in-one-of/keijirosskinnerplay", "905deea1cc6428d0886b6ca3a19acabd0527ffc5"),
)
AVATARS = Repository("c-frame/valid-avatars-glb", "c4719df7a2b60a96cc7f56d67e247674b68c4ea7")  # VALID, under MIT.

# The published figures are measured on these, so nothing is trained or tuned on them.
_SCORED_SUBJECTS = frozenset({5, 14, 49, 113, 135, 140, 143})
_SCORED_AVATARS = "MENA", "NHPI"


def subject_of(take: str) -> int:
    return int(take.partition("_")[0])


def is_validation_take(take: str) -> bool:
    return subject_of(take) % 9 == 7


def is_validation_avatar(avatar: str) -> bool:
    return "AIAN" in avatar


def motion_files(sources: Path) -> Iterator[tuple[str, Repository, str]]:
    """Each take's name, such as 01_02, and where it is."""
    for repository in MOTIONS:
        for path in _paths(sources, repository):
            match = re.search(r"mocap animations/\d+/(\d+_\d+)\.fbx$", path)
            if match and subject_of(match[1]) not in _SCORED_SUBJECTS:
                yield match[1], repository, path


def avatar_files(sources: Path) -> Iterator[tuple[str, Repository, str]]:
    for path in _paths(sources, AVATARS):
        if path.endswith(".glb") and not any(group in path for group in _SCORED_AVATARS):
            yield Path(path).stem, AVATARS, path


def content(sources: Path, repository: Repository, path: str) -> bytes | None:
    """None if the copy of the repository lacks the file."""
    shown = subprocess.run(
        ["git", "-C", _clone(sources, repository), "show", f"{repository.commit}:{path}"], capture_output=True
    )
    return None if shown.returncode else shown.stdout


def _paths(sources: Path, repository: Repository) -> list[str]:
    command: list[str | Path] = ["git", "-C", _clone(sources, repository), "ls-tree", "-rz", "--name-only"]
    return subprocess.check_output([*command, repository.commit], text=True).split("\0")


def _clone(sources: Path, repository: Repository) -> Path:
    """A git directory that is there already is used as it is."""
    folder = sources / repository.name.replace("/", "+")
    if not folder.exists():
        subprocess.run(["git", "clone", "--bare", f"https://github.com/{repository.name}", folder], check=True)
    return folder
