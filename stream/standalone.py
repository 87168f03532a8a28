"""One HTML file that plays an X3D scene, with X3DOM inside it, from any folder and with no network."""

import base64
import html
from pathlib import Path
from string import Template

from stream.script import embedding_script

_WEB = Path(__file__).with_name("web")


def standalone_page(title: str, x3d: bytes) -> bytes:
    def read(name: str) -> str:
        return (_WEB / name).read_text(encoding="utf-8")

    # As addresses, the scripts and the scene need no escaping, whatever they contain.
    def address(kind: str, content: bytes) -> str:
        return f"data:{kind};base64,{base64.b64encode(content).decode()}"

    return (
        Template(read("standalone.html"))
        .substitute(
            title=html.escape(title),
            licence=html.escape(read("vendor/LICENSE.txt")),
            x3dom=address("text/javascript;charset=utf-8", read("vendor/x3dom.js").encode()),
            script=address("text/javascript;charset=utf-8", embedding_script(is_served=False)),
            scene=base64.b64encode(x3d).decode(),
        )
        .encode(errors="replace")
    )
