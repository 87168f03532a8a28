"""Bundles the browser client into hanim-live.js with esbuild: `python -m tools.bundle`."""

import tempfile
from pathlib import Path

from stream.script import BUNDLE, ENTRY, banner, is_built
from tools.npm_packages import Package, download, run

# The WebAssembly build is one package for every platform, and so has one hash.
ESBUILD = Package("esbuild-wasm@0.28.2", "61594de12ce998652be2aa0ab72dda54bfa49407fb37ee3464468a2aac306baa")
_PROGRAM = "bin/esbuild", "esbuild.wasm", "wasm_exec.js", "wasm_exec_node.js", "package.json"


def bundle() -> None:
    files = download(ESBUILD)
    with tempfile.TemporaryDirectory() as folder:
        for name in _PROGRAM:
            file = Path(folder, name)
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(files[file.name])
        output = Path(folder, BUNDLE.name)
        options = "--bundle", "--format=iife", "--global-name=client", "--target=es2022", "--log-level=warning"
        command = [str(Path(folder, _PROGRAM[0])), ENTRY.name, *options, f"--outfile={output}"]
        if run("node", command, ENTRY.parent) != 0:
            raise SystemExit(f"esbuild could not bundle {ENTRY}. Put right what it reports, and install again.")
        BUNDLE.parent.mkdir(exist_ok=True)
        BUNDLE.write_bytes(f"{banner()}\n".encode() + output.read_bytes())


def refresh_bundle() -> None:
    if not is_built():
        bundle()


if __name__ == "__main__":
    bundle()
