"""Joins the browser client's modules into hanim-live.js.

A plain script, unlike a module, loads from any origin and from a file, and runs before X3DOM reads the page.
"""

import re
from pathlib import Path

_CLIENT = Path(__file__).with_name("web") / "client"
_ENTRY = "embed.js"
# The only forms that these modules may use.
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w.-]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:class|function|const) (\w+))", re.MULTILINE)


def embedding_script(*, is_served: bool) -> bytes:
    """A served script connects to the server that it came from; a saved one only when the page asks."""
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        source = (_CLIENT / name).read_text(encoding="utf-8")
        for _, imported in _IMPORT.findall(source):
            if imported not in modules:
                add(imported)
        exports = ", ".join(exported for _, exported in _EXPORT.findall(source))
        body = _EXPORT.sub(r"\1", _IMPORT.sub(r'const \1 = modules["\2"];', source))
        modules[name] = f'modules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();\n'

    add(_ENTRY)
    head = '// hanim-live, under the MIT licence.\n(() => {\n"use strict";\nconst modules = {};\n'
    tail = f'modules["{_ENTRY}"].start({str(is_served).lower()});\n}})();\n'
    return "\n".join([head, *modules.values(), tail]).encode()
