"""hanim-live.js: the browser client's modules as one script, which `tools/bundle.py` makes when the project is built.

A plain script, unlike a module, loads from any origin and from a file, and runs before X3DOM reads the page.
"""

import hashlib
from pathlib import Path

from humanoid.errors import HanimLiveError

ENTRY = Path(__file__).with_name("web") / "client" / "embed.js"
BUNDLE = Path(__file__).with_name("built") / "hanim-live.js"


def banner() -> str:
    """The bundle's first line. It names the sources, so that a bundle of other sources is never served."""
    sources = b"".join(file.read_bytes() for file in sorted(ENTRY.parent.rglob("*.js")))
    return f"// hanim-live, under the MIT licence. Sources: {hashlib.sha256(sources).hexdigest()[:16]}"


def is_built() -> bool:
    return BUNDLE.is_file() and BUNDLE.read_bytes().startswith(banner().encode())


def embedding_script(*, is_served: bool) -> bytes:
    """A served script connects to the server that it came from; a saved one only when the page asks."""
    if not is_built():
        raise HanimLiveError(
            f"{BUNDLE.name} is missing or older than its sources. Install hanim-live again, or in a clone run "
            "`python -m tools.bundle`."
        )
    return b"(() => {\n%bclient.start(%b);\n})();\n" % (BUNDLE.read_bytes(), b"true" if is_served else b"false")
