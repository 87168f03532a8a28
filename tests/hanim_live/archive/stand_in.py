"""A conversion that copies its input, or does what the input's text says, so that tests need not wait for a solver."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from formats.atomic import atomic_write
from hanim_live.conversion import Conversion, Converted
from hanim_live.sources.options import SourceOptions


@dataclass(frozen=True, kw_only=True)
class Copying(Conversion):
    def run(self):
        source = Path(self.source)
        text = "sequence" if source.is_dir() else source.read_text()
        people = self.reading.people or 1
        outs = [self.out.with_stem(f"{self.out.stem}-{n + 1}") for n in range(people)] if people > 1 else [self.out]
        for out in outs:
            with atomic_write(out) as temporary:
                temporary.write_text(text)
                if text == "crash":
                    os._exit(9)
                if text == "fault":
                    raise IndexError("=1+1")
                if text == "stall" and not Path("stalled").exists():
                    Path("stalled").touch()
                    time.sleep(300)
        return Converted(outs, [])


def copying(out, people=1, **changes):
    return Copying(source="", out=Path(out), reading=SourceOptions(people=people), **changes)
