"""Answers one studio socket's requests, in order."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec
import numpy as np

from formats.format import ExportOptions
from formats.take import SUFFIX
from formats.take.edits import read_edits, recording_id
from formats.take.versions import TakeChangedError, Version
from hanim_live.export import bundled, export
from hanim_live.figures import figure_among
from hanim_live.overwriting import Guard
from hanim_live.sources.options import USUAL, SourceOptions
from hanim_live.studio.importing import Importer
from hanim_live.studio.library import FoundTake, Library, draft_motion, named, summarise
from hanim_live.studio.views import ShownFigure
from hanim_live.takes.edited import edits_of
from hanim_live.takes.solved import is_solved
from hanim_live.takes.take import Take, is_finished_motion
from hanim_live.terminal import explained
from humanoid.behaviours import BEHAVIOURS
from humanoid.edits.applying import key_times_s
from humanoid.edits.frames import frame_at, picked
from humanoid.edits.posing import key_pose
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.sampling import evenly_sampled
from stream import studio_messages as messages
from stream.figures import ServedFigure
from stream.studio_messages import Seen, answer

_LONG_TAKE_BYTES = 2 << 20  # About half a minute. A shorter take is solved before a draft would have been drawn.
_FOR_EVERYBODY = "trim", "cut", "retime", "loop", "mirror"  # Made to one person, these would part them from the rest.


class Surroundings(NamedTuple):
    """What a session needs to know of the server."""

    scratch: Path  # A folder that lasts as long as the socket.
    figure: ServedFigure | None = None  # None stands for our mannequin.
    is_live: bool = False
    recording: Path | None = None
    options: SourceOptions = USUAL  # For imported files.


class Session:
    """`tell` sends news of a request that is still under way."""

    surroundings: Surroundings

    def __init__(self, folder: Path, tell: Callable[[bytes], None]) -> None:
        self._library, self._tell = Library(folder), tell
        self._importer = Importer(self._report)
        self._opened: tuple[object, Take] | None = None
        self._figure: ShownFigure | None = None

    def __call__(self, request: tuple[Surroundings | None, str | bytes]) -> bytes:
        """The surroundings come only when they have changed, as a figure can be large."""
        self.surroundings = request[0] or self.surroundings
        return self.respond(request[1])

    def respond(self, message: str | bytes) -> bytes:
        try:
            if isinstance(message, bytes):
                self._importer.fill(message)
                return answer("done")
            return self._obey(messages.parse_request(message))
        except (HanimLiveError, OSError, MemoryError) as error:
            problem = explained(error)
        except Exception as error:  # The page has no other way to hear of it.
            problem = f"That failed, through a fault in hanim-live: {error!r}"
        for folder in self.surroundings.scratch / "uploads", self.surroundings.scratch:
            problem = problem.replace(str(folder / "_")[:-1], "")  # The user knows an upload by its own name.
        return answer("error", message=problem)

    def _obey(self, request: messages.Request) -> bytes:
        library, made = self._library, self.surroundings.scratch / f"made{SUFFIX}"
        match request:
            case messages.List():
                takes = {"takes": library.listing(without=self.surroundings.recording), "deleted": library.deleted()}
                return answer("done", **takes, folder=str(library.folder), is_live=self.surroundings.is_live)
            case messages.Summarise():
                return answer("done", summary=summarise(self._found(request).path))
            case messages.Create(behaviour, duration_s):
                if behaviour not in BEHAVIOURS:
                    raise HanimLiveError(f"Start from one of {', '.join(BEHAVIOURS)}.")
                made.unlink(missing_ok=True)
                return answer("done", **named(library.add(Take.create(made, behaviour, duration_s).path, behaviour)))
            case messages.Rename(new_name):
                with library.locked():
                    return answer("done", **named(library.rename(self._found(request).path, new_name)))
            case messages.Delete():
                with library.locked():
                    return answer("done", ticket=library.delete(self._found(request).path))
            case messages.Restore(ticket):
                return answer("done", **named(library.restore(ticket)))
            case messages.Open():
                self._show_draft(self._found(request))
                take, version = self._take(request)
            case messages.Edit(kind, fields):
                take, version = self._take(request)
                person = None if kind in _FOR_EVERYBODY or take.people == 1 else request.person
                take.edit(kind, **{**fields, **self._source(request), "person": person, "seen": version})
            case messages.Undo():
                take, version = self._take(request)
                take.undo(seen=version)
            case messages.Redo():
                take, version = self._take(request)
                take.redo(seen=version)
            case messages.Preview(key):
                motion = self._take(request)[0].motion(request.person)
                still = picked(motion, np.array([frame_at(motion, key.time_s)]))
                posed = key_pose(still, msgspec.structs.replace(key, time_s=0.0, start_s=None, end_s=None))
                return self._with_frames("done", posed)
            case messages.Loops(blend_s):
                offers = self._take(request)[0].loop_points(blend_s=blend_s, person=request.person)
                return answer("done", loops=[points._asdict() for points in offers])
            case messages.Export():
                return self._exported(request)
            case messages.Upload(file_name, size_bytes):
                self._importer.begin(self.surroundings.scratch / "uploads", file_name, size_bytes)
                return answer("done")
            case messages.Map(mapping):
                return answer("done", **self._importer.describe(mapping))
            case messages.Import(mapping):
                made.unlink(missing_ok=True)
                name, notes = self._importer.write_take(made, mapping, self.surroundings.options)
                return answer("done", **named(library.add(made, name)), notes=notes)
        return self._shown(Seen(name=take.path.stem, id=version.id), request.person)

    def _shown(self, seen: Seen, person: int) -> bytes:
        """The frames and the history are those of the revision that comes with them, whoever edits meanwhile."""
        while True:
            take, version = self._take(seen)
            motion = take.motion(person)
            fields = {
                "edits": take.edits,
                "undone": [stored.fields() for stored in read_edits(take.path, undone=True)],
                "keys_s": key_times_s(edits_of(person, read_edits(take.path))),
                "notes": take.notes,
                "summary": summarise(take.path, take.motion(1)),
            }
            if take.version == version:
                about = {"name": take.path.stem, **version._asdict(), "person": person, "people": take.people}
                return self._with_frames("done", motion, **about, **fields)

    def _found(self, seen: Seen) -> FoundTake:
        found, recording = self._library.find(seen), self.surroundings.recording
        if recording is not None and recording.name == found.path.name:
            raise HanimLiveError(f"'{found.path.stem}' is still being recorded. Stop the recording first.")
        return found

    def _take(self, seen: Seen) -> tuple[Take, Version]:
        path, version = self._found(seen)
        # Another program may still be recording into the file, which makes it longer.
        recording = path, version.id, recording_id(path)
        if self._opened is None or self._opened[0] != recording:
            self._opened = recording, Take(path)
        return self._opened[1], version

    def _source(self, request: messages.Edit) -> dict[str, object]:
        """The page names a behaviour, or a take of the folder with its suffix, and never a path."""
        source = request.fields.get("source")
        if source is None or source in BEHAVIOURS:
            return {}
        return {"source": self._found(request.source or Seen(name=str(source).removesuffix(SUFFIX))).path}

    def _show_draft(self, found: FoundTake) -> None:
        path, version = found
        if is_finished_motion(path) or is_solved(path):
            return
        if path.stat().st_size > _LONG_TAKE_BYTES:
            about = {"name": path.stem, **version._asdict()}
            draft = evenly_sampled(draft_motion(path))
            self._tell(self._with_frames("draft", draft, **about, edits=[], undone=[], keys_s=[]))
        from retarget.live import is_compiled

        self._report("Solving" if is_compiled() else "Compiling the solver, once only", None)

    def _with_frames(self, kind: str, motion: Motion, **fields: object) -> bytes:
        """The figure is sent only when it differs from the last."""
        figure, shown = self.surroundings.figure, self._figure
        if shown is None or not shown.suits(motion.skeleton, figure):
            shown = ShownFigure(motion.skeleton, figure)
            fields["model"] = shown.description
        about, payload = shown.frames(motion)
        self._figure = shown
        return answer(kind, payload, **about, **fields)

    def _exported(self, asked: messages.Export) -> bytes:
        (take, version), served = self._take(asked), self.surroundings.figure
        figure = figure_among(served.files)[1] if served else None
        names = "rate_hz", "units", "t_pose", "names", "interpolators", "tolerance_deg"
        options = ExportOptions(**{name: getattr(asked, name) for name in names})
        motions, notes = take.to_export(), take.notes
        if take.version != version:
            raise TakeChangedError(take.path)
        with TemporaryDirectory(dir=self.surroundings.scratch) as folder:
            out = Path(folder, f"{take.path.stem}.{asked.format}")
            files = export(motions, out, options, Guard(), figure=figure, is_numbered=take.people > 1)
            file_name, content = bundled(out.name, files)
        return answer("done", content, file_name=file_name, notes=notes)

    def _report(self, stage: str, share: float | None) -> None:
        self._tell(answer("progress", stage=stage, share=share))
