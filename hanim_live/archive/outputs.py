"""The folder that is converted into: a name there for each input, and whether its file is up to date."""

import hashlib
import os
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from itertools import chain, count
from pathlib import Path

from formats.atomic import remove_leftovers
from formats.file_names import folded
from hanim_live.archive import ledger
from hanim_live.archive.inputs import FoundInput, absolute
from hanim_live.archive.ledger import Entry, Ledger
from hanim_live.export import FORMATS, numbered
from hanim_live.overwriting import Guard, Receipt, digest_of, origin_of

SUMMARY_NAME = "convert-summary.csv"
REPLACED_FOLDER = ".replaced"
MAX_PEOPLE = 9


def stamp(path: Path) -> list[tuple[str, int, int]]:
    """What changes when an input does: its own size and time, and those of the files that are read with it."""
    files = list(path.iterdir()) if path.is_dir() else [path]
    if path.suffix.lower() == ".amc":
        files += path.parent.glob("*.[aA][sS][fF]")
    elif path.suffix.lower() == ".take":
        files.append(path.with_name(f"{path.name}-wal"))
    states = [(file.name, file.stat()) for file in sorted(files) if file.is_file()]
    return [(name, state.st_size, state.st_mtime_ns) for name, state in states if state.st_size]


class Outputs:
    """Names are paths inside the folder."""

    def __init__(self, folder: Path, suffix: str, recipe: str, *, overwrite: bool = False) -> None:
        """`recipe` stands for everything but the input that an output depends on."""
        self.folder, self._root, self._suffix, self._recipe = folder, folder.resolve(), suffix, recipe
        self._overwrite, self._aside = overwrite, folder / REPLACED_FOLDER / f"{datetime.now():%Y-%m-%d_%H-%M-%S.%f}"
        self._origins: dict[Path, str] = {}  # Of the inputs in hand, by name.
        self._ledger = Ledger(folder)
        self._ledgers: dict[Path, Ledger | None] = {self._root: self._ledger}
        self._written_in = {name.parent for name, entry in self._ledger.entries.items() if entry.people}
        self._tidy()

    def is_ours(self, path: Path, start: Path) -> bool:
        """Whether a file that was found from `start` is an output: of this run, or of one into a folder below."""
        for folder in path.parents:
            is_below = start in folder.parents
            if folder == self._root and is_below:
                return True
            if (is_below or folder == self._root) and (kept := self._ledger_in(folder)):
                name = path.relative_to(folder)
                if kept.owns(name) or str(name).startswith((ledger.FILE_NAME, SUMMARY_NAME)):
                    return True
        return False

    def names_for(self, inputs: list[FoundInput]) -> list[Path]:
        """An input keeps the name that it had. No name is an input's or another's, even where case does not count."""
        entries, sources = self._ledger.entries, [self._source(found.path) for found in inputs]
        had = {entry.source: name for name, entry in entries.items() if name.suffix == self._suffix}
        taken = {folded(self._root / SUMMARY_NAME), *(folded(absolute(found.path)) for found in inputs)}
        for name, entry in entries.items():
            files = [self._root / name.with_name(each) for each in (name.name, *entry.sizes)]
            # The result of an input that has gone may be all that is left of it.
            if os.path.lexists(self._root / entry.source) or (any(map(os.path.lexists, files)) and not self._overwrite):
                taken |= set(map(folded, files))
        stems = Counter(folded(found.place.with_suffix("")) for found in inputs)
        names = []
        for found, source in zip(inputs, sources, strict=True):
            is_alone = stems[folded(found.place.with_suffix(""))] == 1 and not found.path.is_dir()
            for name in [had[source]] if source in had else self._candidates(found.place, is_alone):
                # A take may hold several people, who each get a numbered file.
                people = range(1, MAX_PEOPLE + 1) if found.path.suffix.lower() == ".take" else ()
                needed = {folded(self._root / each) for each in (name, *(numbered(name, n) for n in people))}
                if source in had or not needed & taken:
                    taken |= needed
                    names.append(name)
                    break
        return names

    def fingerprint(self, source: Path) -> str:
        return hashlib.sha256(ascii((self._recipe, stamp(source))).encode()).hexdigest()[:32]

    def finished(self, name: Path, source: Path, fingerprint: str) -> Entry | None:
        entry = self._ledger.entries.get(name)
        if entry is None or entry.fingerprint != fingerprint or entry.source != self._source(source):
            return None
        for each in entry.sizes:
            path = self.folder / name.with_name(each)
            if not path.is_file() or (self._suffix != ".take" and _receipt(entry, path).digest != digest_of(path)):
                return None  # A take is still the result when it has been edited.
        return entry

    def begin(self, name: Path, source: Path, people: int) -> None:
        """Raises HanimLiveError if converting would replace a file that it may not."""
        before, origin = self._ledger.entries.get(name, Entry("", "", {})), origin_of(source)
        guard, export = Guard((source,), self._overwrite, self._source(source)), FORMATS.get(self._suffix)
        there = [path for each in self._files(name, people) if os.path.lexists(path := self.folder / each)]
        for path in there:
            receipt = _receipt(before, path) if path.name in before.sizes and path.is_file() else None
            guard.check(path, export.mark if export else None, is_typed=False, receipt=receipt)
        if origin != before.origin and not self._overwrite:  # It may be another recording under the same name.
            for path in there:
                (self._aside / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(path, self._aside / name.with_name(path.name))
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        self._written_in.add(name.parent)
        self._origins[name] = origin
        self._ledger.record(name, before._replace(source=self._source(source), fingerprint="", people=people))

    def end(self, name: Path, fingerprint: str, written: list[Path], notes: str) -> str:
        """Gives a sentence on each earlier result that was kept. Without files, the entry is left to be tidied away."""
        entry, origin, kept = self._ledger.entries[name], self._origins.pop(name), ""
        for each in self._files(name, entry.people):
            if (copy := self._aside / each).is_file():
                if digest_of(copy) == digest_of(self.folder / each):
                    copy.unlink()
                    with suppress(OSError):
                        os.removedirs(copy.parent)
                else:
                    kept += f" Its input has changed, so the earlier result is kept as {copy}."
        if written:
            sizes, digests = _described(written)
            self._ledger.record(name, Entry(entry.source, fingerprint, sizes, notes, 0, digests, origin))
        return kept

    def close(self) -> None:
        with closing(self._ledger):
            self._tidy()

    def _tidy(self) -> None:
        """After work that failed or was cut off, only the names of whole files stay claimed."""
        for folder in self._written_in:
            remove_leftovers(self.folder / folder)
        unfinished = {name: entry for name, entry in self._ledger.entries.items() if entry.people}
        for name, entry in unfinished.items():
            names = {*self._files(name, entry.people), *map(name.with_name, entry.sizes)}
            sizes, digests = _described([path for each in names if (path := self.folder / each).is_file()])
            if sizes:
                origin = entry.origin if digests == entry.digests else ""
                self._ledger.record(name, Entry(entry.source, "", sizes, digests=digests, origin=origin))
            else:
                self._ledger.forget(name)

    def _files(self, name: Path, people: int) -> list[Path]:
        """One take holds everybody."""
        return [name] if name.suffix == ".take" or people < 2 else [numbered(name, n + 1) for n in range(people)]

    def _ledger_in(self, folder: Path) -> Ledger | None:
        if folder not in self._ledgers:
            kept = self._ledgers[folder] = Ledger(folder) if (folder / ledger.FILE_NAME).is_file() else None
            if kept:
                kept.close()
        return self._ledgers[folder]

    def _source(self, path: Path) -> str:
        whole = absolute(path)
        return (Path(os.path.relpath(whole, self._root)) if whole.anchor == self._root.anchor else whole).as_posix()

    def _candidates(self, place: Path, is_alone: bool) -> Iterator[Path]:
        stems = chain([place.stem] * is_alone, [place.name], (f"{place.name}.{n}" for n in count(2)))
        return (place.with_name(stem + self._suffix) for stem in stems)


def _described(files: list[Path]) -> tuple[dict[str, int], dict[str, str]]:
    return {path.name: path.stat().st_size for path in files}, {path.name: digest_of(path) for path in files}


def _receipt(entry: Entry, path: Path) -> Receipt:
    """A ledger of the first format has sizes alone, and 0 for a file that was written as its run was killed."""
    if path.name in entry.digests:
        return Receipt(entry.digests[path.name], entry.source)
    return Receipt(digest_of(path) if entry.sizes[path.name] in (0, path.stat().st_size) else "", entry.source)
