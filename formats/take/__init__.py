"""A take: one SQLite file, written as it happens, with what the sensor saw and the poses that were shown.

A take is a set of tracks. Each has a kind, a person, a JSON header that holds for all of its samples, and timed
samples of numbers. Readers pass over kinds and tables that they do not know, so more people and edits are
additions. `FORMAT_VERSION` rises only for a change that would make an older reader misread.
"""

import json
import os
import queue
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from formats.atomic import atomic_write
from formats.file_names import legal_name
from formats.soundness import LARGEST_NUMBER, check_numbers, check_turns, sound_skeleton
from formats.take.camera_work import UNSTATED_UP, UNZOOMED_STILL, shot_numbers, shot_of, up_of
from humanoid.arrays import Floats
from humanoid.contacts import NO_CONTACTS, OTHER_THAN_SOLES, SOLES
from humanoid.errors import HanimLiveError
from humanoid.face import EXPRESSIONS, Face
from humanoid.layouts import LAYOUTS
from humanoid.observation import COLUMNS, HAND_POINTS, STILL, Camera, Observation
from humanoid.pose import Pose
from humanoid.skeleton import Skeleton

SUFFIX = ".take"
FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"HAnm")
COMMIT_INTERVAL_S = 0.2  # About what a crash loses.
_NEXT_FRAME_S, _SENDING_S = 0.04, 0.002  # How long a commit waits for a frame, and then for that to be sent.
MAX_SAMPLE_BYTES = 1 << 20
MAX_PEOPLE = 99

_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE properties (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE tracks (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, person INTEGER NOT NULL, header TEXT NOT NULL);
CREATE TABLE samples (
    id INTEGER PRIMARY KEY, track INTEGER NOT NULL REFERENCES tracks, time_s REAL NOT NULL, numbers BLOB NOT NULL
);
"""
_BODY, _POSE, _CENTERS = "body", "pose", "centers"  # Kinds of track.
# A frame's samples of these kinds come before its body or pose, so that a reader has them when that arrives.
_HAND, _FACE, _EXPRESSIONS = "hand", "face", "expressions"
# So do these, which are stored only when they change and hold until the next.
_SHOT, _UP, _RESTING = "shot", "up", "resting"
_SIDES = "left", "right"
_STORED_NUMBER = np.dtype("<f4")
_CENTER_TOLERANCE_M = 0.0005  # Learned proportions creep all the time; they are stored again once they move this far.
_BATCH_ROWS = 512
_UNFINISHED = "unfinished"  # A property that lasts from the start of a recording to its orderly end.


class TakeWriter:
    """Records into a new take. `add` never waits for the disk: a thread commits several times a second."""

    def __init__(self, path: Path) -> None:
        """`path` is a take with no frames yet."""
        self.path = path
        self.saved_span_s: tuple[float, float] | None = None  # The times of the first and last frame on the disk.
        self._frames: queue.SimpleQueue[tuple[Observation | None, Pose]] = queue.SimpleQueue()
        self._closed, self._has_frame = threading.Event(), threading.Event()
        self._failure: HanimLiveError | None = None
        with write_errors(path):
            self._tracks = _Tracks(path)
            self._tracks.set_property(_UNFINISHED, "true")
        self._identity = path.stat()
        self._thread = threading.Thread(target=self._commit_until_closed, name="take writer", daemon=True)
        self._thread.start()

    @classmethod
    def create(cls, folder: Path, name: str | None = None) -> Self:
        """Start `name`, or a take named for the time. If the name is taken, a number is added to it."""
        stem = file_stem(name) if name else f"{datetime.now():%Y-%m-%d_%H-%M-%S}"
        folder.mkdir(parents=True, exist_ok=True)
        paths = (folder / (f"{stem}-{number}{SUFFIX}" if number > 1 else stem + SUFFIX) for number in count(1))
        return cls(next(filter(_begin_if_free, paths)))

    def add(self, observation: Observation | None, pose: Pose) -> None:
        """A source of finished poses has no observation.

        Raises HanimLiveError once writing has failed, as on a full disk. What was committed before stays whole.
        """
        self._raise_failure()
        self._frames.put((observation, pose))
        self._has_frame.set()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        self._raise_failure()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    def is_in_place(self) -> bool:
        """Whether its path still leads to the file that is being written."""
        try:
            return os.path.samestat(self.path.stat(), self._identity)
        except OSError:
            return False

    def _commit_until_closed(self) -> None:
        with closing(self._tracks):
            is_last = False
            while not is_last:
                is_last = self._closed.wait(COMMIT_INTERVAL_S) or self._wait_for_lull()
                frames = [self._frames.get() for _ in range(self._frames.qsize())]
                try:
                    self._commit(frames, is_last)
                except HanimLiveError as error:
                    self._failure = error
                    return
                if frames:
                    first_s = self.saved_span_s[0] if self.saved_span_s else frames[0][1].time_s
                    self.saved_span_s = first_s, frames[-1][1].time_s

    def _wait_for_lull(self) -> bool:
        """A commit shares the interpreter with the live frames, so it begins between two. Says whether it is closed."""
        self._has_frame.clear()
        self._has_frame.wait(_NEXT_FRAME_S)
        return self._closed.wait(_SENDING_S)

    def _commit(self, frames: list[tuple[Observation | None, Pose]], is_last: bool) -> None:
        try:
            with write_errors(self.path):
                self._tracks.commit(frames)
        finally:
            if not self.is_in_place():  # SQLite would only say that the file is read-only.
                first_s, last_s = self.saved_span_s or (0.0, 0.0)
                raise HanimLiveError(
                    f"{self.path} was moved or deleted while it was being recorded. If it was moved, it holds the "
                    f"first {last_s - first_s:.1f} s. Leave a take where it is until its recording has stopped."
                )
        if is_last:
            with suppress(sqlite3.Error):  # The frames are safe, even if the disk has no room for this.
                self._tracks.drop_property(_UNFINISHED)


def _begin_if_free(path: Path) -> bool:
    """Make an empty take, which has its name only once it can be opened."""
    claim = path.with_name(f".{path.name}.part")
    try:
        claim.touch(exist_ok=False)  # Keeps the name, even against another process.
    except FileExistsError:
        return False
    try:
        if is_free := not path.exists():
            write_take([], path)
        return is_free
    finally:
        claim.unlink()


def write_take(frames: Iterable[tuple[Observation, Pose]], path: Path, notes: Sequence[str] = ()) -> None:
    """Write a whole take at once. `notes` say what was guessed, and may grow until the frames end."""
    with atomic_write(path) as temporary, write_errors(path), closing(_Tracks(temporary)) as tracks:
        tracks.begin()
        tracks.commit(frames)
        if notes:
            tracks.set_property("notes", json.dumps(list(notes)))


def copy_take(path: Path, copy: Path) -> None:
    """Whole, even while it is being edited."""
    with (
        open_take(path) as database,
        atomic_write(copy) as temporary,
        write_errors(copy),
        closing(sqlite3.connect(temporary)) as target,
    ):
        database.backup(target)


def is_take(head: bytes) -> bool:
    """Whether a file that starts with `head` is a take."""
    return head.startswith(b"SQLite format 3\0") and head[68:72] == APPLICATION_ID.to_bytes(4)


def is_take_file(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return is_take(file.read(100))


def created_at(path: Path) -> datetime:
    with open_take(path) as database:
        return datetime.fromisoformat(
            database.execute("SELECT value FROM properties WHERE name = 'created'").fetchone()[0]
        )


def read_notes(path: Path) -> list[str]:
    """What was guessed when the take was made from another file."""
    with open_take(path) as database:
        row = database.execute("SELECT value FROM properties WHERE name = 'notes'").fetchone()
        return msgspec.convert(json.loads(row[0]), list[str]) if row else []


def is_interrupted(path: Path) -> bool:
    """Whether its recording never came to an orderly end. It may also be going on now."""
    with open_take(path) as database:
        return database.execute("SELECT 1 FROM properties WHERE name = ?", (_UNFINISHED,)).fetchone() is not None


def recorded_span_s(path: Path) -> tuple[float, float] | None:
    """The times of the first and last frame, if it has any."""
    with open_take(path) as database:
        query = "SELECT time_s FROM samples WHERE id = (SELECT {}(id) FROM samples)"
        first, last = (database.execute(query.format(end)).fetchone() for end in ("min", "max"))
        return (float(first[0]), float(last[0])) if first else None


def has_camera(path: Path) -> bool:
    with open_take(path) as database:
        headers = database.execute("SELECT header FROM tracks WHERE kind = ?", (_BODY,))
        return any(json.loads(header)["camera"] for (header,) in headers)


def people_in(path: Path) -> list[int]:
    with open_take(path) as database:
        people = [person for (person,) in database.execute("SELECT DISTINCT person FROM tracks ORDER BY person")]
        if len(people) > MAX_PEOPLE:
            raise ValueError(f"it has over {MAX_PEOPLE} people")
        return msgspec.convert(people, list[int])


def has_poses_alone(path: Path) -> bool:
    """Whether it was recorded from a source of finished poses."""
    with open_take(path) as database:
        kinds = {kind for (kind,) in database.execute("SELECT kind FROM tracks")}
    return _POSE in kinds and _BODY not in kinds


def read_observations(
    path: Path, on_progress: Callable[[float], None] | None = None, *, person: int | None = None
) -> Iterator[Observation]:
    """What the sensor saw of a person, or of the first, in order. `on_progress` hears the share read so far."""
    with open_take(path) as database:
        hands: dict[str, Floats] = {}
        face, shot, zoom, up = None, STILL, 1.0, None
        kinds = _HAND, _FACE, _SHOT, _UP, _BODY
        for kind, header, time_s, numbers in _samples(database, kinds, person, on_progress):
            if kind == _SHOT:
                shot, zoom = shot_of(numbers)
            elif kind == _UP:
                up = up_of(numbers)
            elif kind == _HAND:
                hands[header["side"]] = numbers.reshape(HAND_POINTS, COLUMNS)
            elif kind == _FACE:
                face = Face(numbers[:4], numbers[4:].reshape(len(EXPRESSIONS)))
            else:
                layout = LAYOUTS[header["layout"]]
                camera = _camera(header["camera"], zoom) if header["camera"] else None
                points, (left, right) = numbers.reshape(len(layout.points), COLUMNS), map(hands.get, _SIDES)
                yield Observation(time_s, layout, points, camera, person or 0, (left, right), face, shot, up)
                hands, face = {}, None


def read_poses(path: Path, gap_s: float = 0.0, *, person: int | None = None) -> Iterator[Pose]:
    """A person's poses, or the first's, as they were shown. `gap_s` thins them to that far apart, and the last."""
    with open_take(path) as database:
        expressions, resting = None, NO_CONTACTS[OTHER_THAN_SOLES]
        kinds = _CENTERS, _EXPRESSIONS, _RESTING, _POSE
        for kind, header, time_s, numbers in _samples(database, kinds, person, gap_s=gap_s):
            if kind == _CENTERS:
                skeleton = sound_skeleton(header["names"], header["parents"], numbers)
                continue
            check_numbers(numbers)
            if kind == _EXPRESSIONS:
                expressions = numbers.reshape(len(EXPRESSIONS))
                continue
            if kind == _RESTING:  # A later release may know more of them.
                resting = (*map(bool, numbers), *NO_CONTACTS)[: len(resting)]
                continue
            contacts, measured = (*map(bool, numbers[SOLES]), *resting), bool(numbers[2])
            turns = numbers[6:].reshape(len(skeleton.names), 4)
            check_turns(turns)
            yield Pose(time_s, skeleton, numbers[3:6], turns, contacts, measured, expressions)
            expressions = None


def _camera(fields: object, zoom: float) -> Camera:
    camera = msgspec.convert(fields, Camera)
    camera = replace(camera, focal_px=camera.focal_px * zoom)
    if not all(1 <= size_px < 1e9 for size_px in (camera.width_px, camera.height_px, camera.focal_px)):
        raise ValueError("its camera has no usable size")
    return camera


class _Tracks:
    """The writing end of a take's database."""

    def __init__(self, path: Path) -> None:
        # SQLite's default rollback journal, unlike its write-ahead log, keeps all committed frames in the one file.
        self._database = sqlite3.connect(path, timeout=30, check_same_thread=False)
        self._track_ids: dict[tuple[str, int, str], int | None] = {}
        self._skeletons: dict[int, Skeleton] = {}  # The last one stored for each person.
        self._unzoomed: dict[tuple[int, int, int], Camera] = {}  # The first for each person and size of picture.
        self._lasting: dict[tuple[str, int], tuple[float, ...]] = {}  # What holds now, by kind and person.

    def begin(self) -> None:
        self._database.executescript(_SCHEMA)
        self.set_property("created", datetime.now(UTC).isoformat(timespec="seconds"))

    def set_property(self, name: str, value: str) -> None:
        with self._database:
            self._database.execute("REPLACE INTO properties VALUES (?, ?)", (name, value))

    def drop_property(self, name: str) -> None:
        with self._database:
            self._database.execute("DELETE FROM properties WHERE name = ?", (name,))

    def commit(self, frames: Iterable[tuple[Observation | None, Pose]]) -> None:
        with self._database:
            for observation, pose in frames:
                if observation:
                    self._add_observation(observation)
                self._add_pose(pose, observation.person if observation else 0)

    def close(self) -> None:
        self._database.close()

    def _add_observation(self, observation: Observation) -> None:
        for side, hand in zip(_SIDES, observation.hands, strict=True):
            if hand is not None:
                self._add(_HAND, observation.person, {"side": side}, observation.time_s, hand)
        if face := observation.face:
            self._add(_FACE, observation.person, {}, observation.time_s, np.concatenate([face.turn, face.weights]))
        person, time_s, camera, zoom = observation.person, observation.time_s, observation.camera, 1.0
        if camera:  # A header for each focal length would make a track of every frame of a zoom.
            first = self._unzoomed.setdefault((person, camera.width_px, camera.height_px), camera)
            camera, zoom = first, camera.focal_px / first.focal_px
        self._add_if_changed(_SHOT, person, time_s, shot_numbers(observation.shot, zoom), UNZOOMED_STILL)
        self._add_if_changed(_UP, person, time_s, observation.up or UNSTATED_UP, UNSTATED_UP)
        header = {"layout": observation.layout.name, "camera": camera and asdict(camera)}
        self._add(_BODY, person, header, time_s, observation.points)

    def _add_if_changed(
        self, kind: str, person: int, time_s: float, numbers: tuple[float, ...], at_first: tuple[float, ...]
    ) -> None:
        if numbers != self._lasting.get((kind, person), at_first):
            self._add(kind, person, {}, time_s, np.array(numbers, float))
            self._lasting[kind, person] = numbers

    def _add_pose(self, pose: Pose, person: int) -> None:
        skeleton, stored = pose.skeleton, self._skeletons.get(person)
        if (
            stored is None
            or stored.names != skeleton.names
            or np.abs(stored.centers_m - skeleton.centers_m).max() > _CENTER_TOLERANCE_M
        ):
            header = {"names": skeleton.names, "parents": skeleton.parents}
            self._add(_CENTERS, person, header, pose.time_s, skeleton.centers_m)
            self._skeletons[person] = skeleton
        if pose.expressions is not None:
            self._add(_EXPRESSIONS, person, {}, pose.time_s, pose.expressions)
        resting, none = tuple(pose.contacts[OTHER_THAN_SOLES]), NO_CONTACTS[OTHER_THAN_SOLES]
        self._add_if_changed(_RESTING, person, pose.time_s, resting, none)
        numbers = np.concatenate([[*pose.contacts[SOLES], pose.measured], pose.translation_m, pose.rotations.ravel()])
        self._add(_POSE, person, {}, pose.time_s, numbers)

    def _add(self, kind: str, person: int, header: dict[str, Any], time_s: float, numbers: Floats) -> None:
        track = (kind, person, json.dumps(header))
        if track not in self._track_ids:
            self._track_ids[track] = self._database.execute(
                "INSERT INTO tracks VALUES (NULL, ?, ?, ?)", track
            ).lastrowid
        packed = zlib.compress(numbers.astype(_STORED_NUMBER).tobytes(), 1)
        self._database.execute("INSERT INTO samples VALUES (NULL, ?, ?, ?)", (self._track_ids[track], time_s, packed))


def _samples(
    database: sqlite3.Connection,
    kinds: tuple[str, ...],
    person: int | None,
    on_progress: Callable[[float], None] | None = None,
    gap_s: float = 0.0,
) -> Iterator[tuple[str, Any, float, Floats]]:
    """The kind, header, time and numbers of a person's samples of some kinds, or of the first person's."""
    ((last_id,),) = database.execute("SELECT coalesce(max(id), 0) FROM samples").fetchall()
    listed = database.execute(
        "SELECT id, kind, header FROM tracks WHERE person = coalesce(?, (SELECT min(person) FROM tracks))", (person,)
    )
    tracks = {track: (kind, json.loads(header)) for track, kind, header in listed if kind in kinds}
    wanted = f"track IN ({','.join(map(str, map(int, tracks)))})"
    query = f"SELECT id, track, time_s, numbers FROM samples WHERE id > ? AND id <= ? AND {wanted} ORDER BY id LIMIT ?"
    reached_id, due_s = 0, dict[int, float]()
    # Batches hold the lock only briefly, so a take can be read while it is being recorded.
    while rows := database.execute(query, (reached_id, last_id, _BATCH_ROWS)).fetchall():
        for reached_id, track, time_s, packed in rows:
            is_lasting = tracks[track][0] in (_CENTERS, _RESTING)
            if not gap_s or time_s >= due_s.get(track, time_s) or reached_id == last_id or is_lasting:
                due_s[track] = time_s + gap_s
                if on_progress:
                    on_progress(reached_id / last_id)
                stored = np.frombuffer(zlib.decompressobj().decompress(packed, MAX_SAMPLE_BYTES), _STORED_NUMBER)
                if not abs(time_s) < LARGEST_NUMBER:
                    raise ValueError("a frame has no usable time")
                yield (
                    *tracks[track],
                    float(time_s),
                    np.where(np.abs(stored) < LARGEST_NUMBER, stored, np.nan).astype(float),
                )


@contextmanager
def open_take(path: Path) -> Iterator[sqlite3.Connection]:
    if not is_take_file(path):
        problem = "is not a take, or its start is damaged" if path.exists() else "does not exist"
        raise HanimLiveError(f"{path} {problem}. Name a {SUFFIX} file that hanim-live recorded, or copy it again.")
    try:
        # Opened for writing where that is allowed, so that SQLite can undo a commit that a crash cut short.
        with closing(sqlite3.connect(path, timeout=30, check_same_thread=False)) as database:
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise HanimLiveError(f"{path} was recorded by a later hanim-live. Upgrade to open it.")
            if database.execute("SELECT 1 FROM sqlite_master WHERE type NOT IN ('table', 'index')").fetchone():
                raise ValueError("it has views or triggers, which could run for ever")
            yield database
    except (sqlite3.Error, zlib.error, KeyError, TypeError, ValueError, UnboundLocalError, RecursionError) as error:
        raise HanimLiveError(f"{path} is cut short or damaged ({error}). Copy it again from the original.") from error


@contextmanager
def write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise HanimLiveError(f"Cannot write {path}: {error}. Free some space, or choose another folder.") from error


def file_stem(name: str) -> str:
    """`name` as a file name that stays in its folder and is legal on every system."""
    return legal_name(name.removesuffix(SUFFIX)) or "take"
