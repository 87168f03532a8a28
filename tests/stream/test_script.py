import pytest

from humanoid.errors import HanimLiveError
from stream import script
from stream.access import MAX_TOLD_ORIGINS, RefusalLog


def test_a_bundle_of_other_sources_is_refused_with_the_cure(monkeypatch, tmp_path):
    monkeypatch.setattr(script, "ENTRY", tmp_path / "embed.js")
    script.ENTRY.write_text("changed")
    with pytest.raises(HanimLiveError, match=r"python -m tools\.bundle"):
        script.embedding_script(is_served=True)


def test_refused_origins_are_told_once_within_a_bound_and_only_if_safe_to_paste():
    said = []
    log = RefusalLog(said.append)
    for origin in ["http://a;b", "null", "null", *(f"http://localhost:{port}" for port in range(8000, 8100))]:
        log.tell(origin)
    assert "opened from a file" in said[0]
    assert said[1].endswith("--allow-origin http://localhost:8000")
    assert len(said) == MAX_TOLD_ORIGINS + 1
