"""The first step of the one path: opens any source."""

from collections.abc import Callable, Mapping
from pathlib import Path

from capture.live_source import LiveSource, open_playback, open_sensor
from capture.sources import CameraSet, Source, has_end, refuse_endless
from hanim_live.figures import read_avatar
from hanim_live.sources import kinds
from hanim_live.sources.guesses import Guesses
from hanim_live.sources.motion_files import MotionFile, SaveMap
from hanim_live.sources.options import USUAL, SourceOptions
from hanim_live.sources.recording import Recording
from hanim_live.sources.sensor_files import CameraSetFiles, MarkerFile, SensorFile
from hanim_live.sources.take_files import TakeFile
from hanim_live.terminal import warn
from humanoid.errors import HanimLiveError

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the recordings inside the package, a checkout beside it.
DEMO_TAKE = (_PACKAGE if (_PACKAGE / "recordings").is_dir() else _PACKAGE.parent) / "recordings" / "demo.take"


def open_recording(
    source: Source | CameraSet,
    options: SourceOptions = USUAL,
    guesses: Guesses | None = None,
    *,
    mapping: Mapping[str, str] | None = None,
    save_map: SaveMap = lambda _: None,
) -> Recording:
    """`mapping` stands in for a map file, and `save_map` hears the mapping that is used, even if reading then fails."""
    if not has_end(source):
        refuse_endless(source)
    kind, guesses = kinds.kind_of(source), guesses or Guesses()
    if kind is kinds.FIGURE:
        read_avatar(Path(str(source)))  # A damaged file may have lost its animation, and the damage is the cause.
        raise HanimLiveError(f"{source} is {kind.noun}. To move it, name a recording and add: --avatar {source}")
    kinds.check_options(source, kind, options)
    if isinstance(source, CameraSet):
        return CameraSetFiles(source, options, guesses)
    path = Path(str(source))
    if kind in (kinds.TAKE, kinds.TAKE_WITHOUT_CAMERA, kinds.TAKE_OF_POSES):
        return TakeFile(path, options, guesses)
    if kind is kinds.MOTION:
        return MotionFile(path, options, guesses, mapping, save_map)
    if kind is kinds.MARKERS:
        return MarkerFile(path, options, guesses, mapping, save_map)
    return SensorFile(path, kind, options, guesses)


def open_live(
    source: Source | CameraSet | Recording,
    options: SourceOptions = USUAL,
    *,
    loop: bool = False,
    say: Callable[[str], None] = warn,
) -> LiveSource:
    """Open a source for a `with` block, or raise HanimLiveError. `loop` plays a file again and again."""
    if isinstance(source, Recording):
        return open_playback(source.cues, loop=loop)
    if has_end(source):
        return open_playback(open_recording(source, options, Guesses(say)).cues, loop=loop)
    kinds.check_options(source, kinds.kind_of(source), options)
    return open_sensor(source, options.tracking, say)
