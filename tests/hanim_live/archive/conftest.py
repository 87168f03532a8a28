import csv
from pathlib import Path

import pytest


@pytest.fixture
def make(tmp_path, monkeypatch):
    """Writes files, by default with their names for content, in a new current folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[3]))

    def make(*names, text=None):
        for name in names:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(name if text is None else text)

    return make


@pytest.fixture
def written():
    def written(folder="out"):
        files = (path for path in Path(folder).rglob("*") if path.is_file())
        kept = (path for path in files if not path.name.startswith((".hanim-live-ledger", "convert-summary")))
        return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in kept}

    return written


@pytest.fixture
def statuses():
    def statuses(folder="out"):
        with Path(folder, "convert-summary.csv").open(encoding="utf-8-sig", newline="") as file:
            return {Path(row["input"]).as_posix(): row["status"] for row in csv.DictReader(file)}

    return statuses
