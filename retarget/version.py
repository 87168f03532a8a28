"""Names the state of this room's sources, for whatever keeps their results."""

import hashlib
from pathlib import Path

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
SOLVER_VERSION = hashlib.sha256(_SOURCES).hexdigest()[:12]
