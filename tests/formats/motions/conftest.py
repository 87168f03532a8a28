import pytest

from formats.motions.reading import read_motion


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes from a file whose name says nothing of its format."""

    def imported(content, mapping=None, **options):
        path = tmp_path / "motion.dat"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_motion(path, mapping, **options)

    return imported
