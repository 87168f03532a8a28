"""The `convert` command: files in, motions out, with no browser."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from capture.files.patterns import expanded
from hanim_live.commands.options import Avatar, Cameras, Overwrite, ShowSkeleton, sharing, source_options
from hanim_live.terminal import say
from humanoid.errors import HanimLiveError


@sharing("reading", source_options)
def convert(
    reading: Any,
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="IN",
            help="A video, a skeleton, marker or motion file, a take, a figure or a character; or several.",
        ),
    ],
    out: Annotated[
        str,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A .bvh, .x3d, .glb, .fbx, .vrma, .csv, .html or .take file, or a folder.",
        ),
    ],
    overwrite: Overwrite = False,
    out_format: Annotated[
        str | None,
        typer.Option("--format", metavar="SUFFIX", help="What to write into a folder.", show_default="bvh"),
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, max=256, metavar="N", help="Convert N inputs at once.")] = 1,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Convert on the Dask cluster with this scheduler.")
    ] = None,
    causal: Annotated[bool, typer.Option("--causal", help="Solve as if live, using no later frame.")] = False,
    loa: Annotated[
        int | None, typer.Option(min=0, max=4, metavar="N", help="H-Anim level of articulation.", show_default="2")
    ] = None,
    fps: Annotated[
        float | None,
        typer.Option(min=1, max=1000, metavar="N", help="Frames a second to write.", show_default="the input's"),
    ] = None,
    preview: Annotated[
        Path | None, typer.Option(metavar="FILE.mp4", help="Also write a video of the skeleton over its input.")
    ] = None,
    avatar: Avatar = None,
    skeleton: ShowSkeleton = False,
    units: Annotated[str, typer.Option(metavar="cm|m|mm|in", help="A BVH's unit of length.")] = "cm",
    t_pose: Annotated[bool, typer.Option("--t-pose", help="Give a BVH, GLB or FBX a T-pose at rest.")] = False,
    names: Annotated[str, typer.Option(metavar="hanim|mixamo", help="The joints of a BVH, GLB or FBX.")] = "hanim",
    interpolators: Annotated[bool, typer.Option("--interpolators", help="Write X3D without HAnimMotion.")] = False,
    tolerance: Annotated[float, typer.Option(metavar="DEG", help="Drop keys of interpolators within this.")] = 0.25,
    cameras: Cameras = None,
) -> None:
    """Convert videos, takes, skeleton files and motion files. It also makes a figure or a character into X3D 4."""
    from capture.sources import CameraSet, refuse_endless
    from formats.format import ExportOptions
    from hanim_live.conversion import Conversion
    from hanim_live.progress import progress_bar
    from hanim_live.sources.guesses import closing_line

    refuse_endless(*sources)
    is_for_archive = cluster is not None or _asks_for_folder(out, out_format)
    if cameras and is_for_archive:
        raise HanimLiveError("--cameras makes one motion of all its inputs. Name one output file, with no --cluster.")
    source = CameraSet(tuple(sources), cameras) if cameras else None if is_for_archive else _only_source(sources)
    conversion = Conversion(
        source=source or "",
        out=Path(out),
        reading=reading,
        exporting=ExportOptions(
            rate_hz=fps,
            loa=loa,
            shows_skeleton=skeleton,
            units=units.lower(),
            t_pose=t_pose,
            names=names.lower(),
            interpolators=interpolators,
            tolerance_deg=tolerance,
        ),
        causal=causal,
        avatar=avatar,
        preview=preview,
        overwrite=overwrite,
    )
    if source is not None:
        with progress_bar() as report:
            files, notes = conversion.run(report)
        for path in files:
            say(f"Wrote {path}")
        say(closing_line(notes))
    else:
        from hanim_live.archive.batch import convert_archive

        convert_archive(sources, conversion, _suffix(out_format or "bvh"), jobs, cluster)


def _only_source(sources: list[str]) -> str | None:
    """The one source that the inputs are, or None if they are an archive."""
    from capture.files.numbered_files import picture_sequences
    from capture.files.skeletons.openpose import is_sequence

    names = [name for text in sources for name in expanded(text)]
    first = Path(names[0])
    is_one = len(names) == 1 and (not os.path.isdir(first) or is_sequence(first) or picture_sequences(first))
    return names[0] if is_one else None


def _asks_for_folder(out: str, out_format: str | None) -> bool:
    suffix = Path(out).suffix.lower()
    if out.endswith(("/", os.sep)) or (os.path.isdir(out) and not suffix):
        return True
    return out_format is not None and _suffix(out_format) != suffix


def _suffix(out_format: str) -> str:
    return "." + out_format.lower().removeprefix(".")
