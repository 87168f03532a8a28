"""Answers one studio socket's requests, in order."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np

from formats.figure import parse_figure
from formats.take import SUFFIX
from formats.take_edits import read_edits
from hanim_live.bundles import bundled
from hanim_live.export import ExportOptions, export
from hanim_live.overwriting import Guard
from hanim_live.studio import messages
from hanim_live.studio.importing import Importer
from hanim_live.studio.library import Library, draft_motion, summarise
from hanim_live.studio.messages import Surroundings, answer
from hanim_live.studio.views import Model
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

_LONG_TAKE_BYTES = 2 << 20  # About half a minute. A shorter take is solved before a draft would have been drawn.
_FOR_EVERYBODY = "trim", "cut", "retime", "loop", "mirror"  # Made to one person, these would part them from the rest.


class Session:
    """`tell` sends news of a request that is still under way."""

    surroundings: Surroundings

    def __init__(self, folder: Path, tell: Callable[[bytes], None]) -> None:
        self._library, self._tell = Library(folder), tell
        self._importer = Importer(self._report)
        self._opened: Take | None = None
        self._model: Model | None = None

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
                takes = library.listing(without=self.surroundings.recording)
                return answer("done", takes=takes, folder=str(library.folder), is_live=self.surroundings.is_live)
            case messages.Summarise(name):
                return answer("done", summary=summarise(self._path(name)))
            case messages.Create(behaviour, duration_s):
                if behaviour not in BEHAVIOURS:
                    raise HanimLiveError(f"Start from one of {', '.join(BEHAVIOURS)}.")
                made.unlink(missing_ok=True)
                return answer("done", name=library.add(Take.create(made, behaviour, duration_s).path, behaviour))
            case messages.Rename(name, new_name):
                self._opened = None
                return answer("done", name=library.rename(self._path(name), new_name))
            case messages.Delete(name):
                self._opened = None
                return answer("done", ticket=library.delete(self._path(name)))
            case messages.Restore(ticket):
                return answer("done", name=library.restore(ticket))
            case messages.Open(name):
                self._opened = None  # The name may stand for another file by now.
                self._show_draft(self._path(name))
            case messages.Edit(name, kind, fields):
                take = self._take(name)
                person = None if kind in _FOR_EVERYBODY or take.people == 1 else request.person
                take.edit(kind, **{**fields, **self._source(fields.get("source")), "person": person})
            case messages.Undo(name):
                self._take(name).undo()
            case messages.Redo(name):
                self._take(name).redo()
            case messages.Preview(name, key):
                motion = self._take(name).motion(request.person)
                still = picked(motion, np.array([frame_at(motion, key.time_s)]))
                posed = key_pose(still, msgspec.structs.replace(key, time_s=0.0, start_s=None, end_s=None))
                return self._with_frames("done", posed)
            case messages.Export():
                file_name, content = self._exported(request)
                return answer("done", content, file_name=file_name)
            case messages.Upload(file_name, size_bytes):
                self._importer.begin(self.surroundings.scratch / "uploads", file_name, size_bytes)
                return answer("done")
            case messages.Map(mapping):
                return answer("done", **self._importer.describe(mapping))
            case messages.Import(mapping):
                made.unlink(missing_ok=True)
                name, notes = self._importer.write_take(made, mapping, self.surroundings.options)
                return answer("done", name=library.add(made, name), notes=notes)
        return self._shown(self._take(name), request.person)

    def _shown(self, take: Take, person: int) -> bytes:
        return self._with_frames(
            "done",
            take.motion(person),
            name=take.path.stem,
            person=person,
            people=take.people,
            summary=summarise(take.path, take.motion(1)),
            edits=take.edits,
            undone=[stored.fields() for stored in read_edits(take.path, undone=True)],
            keys_s=key_times_s(edits_of(person, read_edits(take.path))),
        )

    def _path(self, name: str) -> Path:
        path, recording = self._library.path(name), self.surroundings.recording
        if recording is not None and recording.name == path.name:
            raise HanimLiveError(f"'{name}' is still being recorded. Stop the recording first.")
        return path

    def _take(self, name: str) -> Take:
        path = self._path(name)
        if self._opened is None or self._opened.path != path:
            self._opened = Take(path)
        return self._opened

    def _source(self, source: object) -> dict[str, object]:
        """The page names a behaviour, or a take of the folder with its suffix, and never a path."""
        if source is None or source in BEHAVIOURS:
            return {}
        return {"source": self._path(str(source).removesuffix(SUFFIX))}

    def _show_draft(self, path: Path) -> None:
        if is_finished_motion(path) or is_solved(path):
            return
        if path.stat().st_size > _LONG_TAKE_BYTES:
            draft = evenly_sampled(draft_motion(path))
            self._tell(self._with_frames("draft", draft, name=path.stem, edits=[], undone=[], keys_s=[]))
        from retarget.live import is_compiled

        self._report("Solving" if is_compiled() else "Compiling the solver, once only", None)

    def _with_frames(self, kind: str, motion: Motion, **fields: object) -> bytes:
        """The figure is sent only when it differs from the last."""
        figure, model = self.surroundings.figure, self._model
        if model is None or not model.suits(motion.skeleton, figure):
            model = Model(motion.skeleton, figure)
            fields["model"] = model.description
        about, payload = model.frames(motion)
        self._model = model
        return answer(kind, payload, **about, **fields)

    def _exported(self, asked: messages.Export) -> tuple[str, bytes]:
        take, served = self._take(asked.name), self.surroundings.figure
        figure = parse_figure(served.x3d, "figure.x3d", served.textures.get) if served else None
        options = ExportOptions(
            rate_hz=asked.rate_hz,
            units=asked.units,
            t_pose=asked.t_pose,
            names=asked.names,
            interpolators=asked.interpolators,
            tolerance_deg=asked.tolerance_deg,
        )
        with TemporaryDirectory(dir=self.surroundings.scratch) as folder:
            out = Path(folder, f"{take.path.stem}.{asked.format}")
            files = export(take.to_export(), out, options, Guard(), figure=figure, is_numbered=take.people > 1)
            return bundled(out.name, files)

    def _report(self, stage: str, share: float | None) -> None:
        self._tell(answer("progress", stage=stage, share=share))
