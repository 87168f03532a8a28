"""Names the state of every source that the solver's kernels and results depend on, for whatever keeps them."""

import hashlib
from pathlib import Path

_ROOT = Path(__file__).parents[1]
# Kernels freeze the constants that they read, and some of those come from the vocabulary.
SOURCES = sorted([*_ROOT.glob("retarget/**/*.py"), *_ROOT.glob("humanoid/*.py")])
SOLVER_VERSION = hashlib.sha256(b"".join(path.read_bytes() for path in SOURCES)).hexdigest()[:12]

# Solved motions also depend on the learned weights, which no kernel does.
RESULTS_VERSION = hashlib.sha256(
    SOLVER_VERSION.encode() + (_ROOT / "retarget/learned/weights.npz").read_bytes()
).hexdigest()[:12]
