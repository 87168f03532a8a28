"""The public files that the benchmarks run on: downloaded once or taken from a folder, and checked either way."""

import argparse
import tomllib
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pooch

from hanim_live.cache import cache_folder

MANIFEST: dict[str, Any] = tomllib.loads(Path(__file__).with_name("manifest.toml").read_text(encoding="utf-8"))
TIMEOUT_S = 30


def add_data_option(parser: argparse.ArgumentParser) -> None:
    text = "take the data from this folder, laid out as benchmarks/accuracy/manifest.toml says, and download nothing"
    parser.add_argument("--data", type=Path, metavar="DIR", help=text)


class Data:
    """Files go by their names in the manifest, which are their paths in `folder`."""

    def __init__(self, local: Path | None, manifest: dict[str, Any] = MANIFEST) -> None:
        if local and not local.is_dir():
            raise SystemExit(f"{local} is not a folder. Name one with --data, or leave that out to download the data.")
        self.folder = local or cache_folder() / "benchmarks" / "data"
        self._is_local = local is not None
        self._listed = {
            name: (manifest["address"].format_map(source | {"path": quote(file["path"])}), file["sha256"])
            for source in manifest["sources"]
            for name, file in source["files"].items()
        }

    def file(self, name: str) -> Path:
        address, sha256 = self._listed[name]
        path = self.folder / name
        if not self._is_local:
            _download(address, sha256, path)
        elif not path.is_file():
            raise SystemExit(f"{path} is missing. Save {address} there, or leave out --data.")
        elif pooch.file_hash(str(path)) != sha256:
            raise SystemExit(f"{path} is not the file that the measurements were made on. Save {address} there.")
        return path

    def files(self, folder: str, suffix: str = "") -> list[Path]:
        names = [name for name in self._listed if name.startswith(f"{folder}/") and name.endswith(suffix)]
        return [self.file(name) for name in sorted(names)]


def _download(address: str, sha256: str, path: Path) -> None:
    """pooch keeps a file that is there and whole, and leaves nothing behind if a download fails."""
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(address, sha256, path.name, path.parent, downloader=pooch.HTTPDownloader(timeout=TIMEOUT_S))
    except (OSError, ValueError) as error:
        problem = "has another SHA-256 than the manifest's" if isinstance(error, ValueError) else "could not be saved"
        raise SystemExit(f"{address} {problem}. Try again, or save it as {path}.") from error
