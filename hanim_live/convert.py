"""The `convert` command: a file in, a motion out, with no browser."""

from pathlib import Path
from typing import Annotated

import typer

from hanim_live.figure import ShowSkeleton
from hanim_live.importing import Animation, ImportOptions, Map, SaveMap
from hanim_live.tracking_options import Layout, Models, NoFace, NoHands, People


def convert(
    source: Annotated[
        str, typer.Argument(metavar="IN", help="A video, a skeleton or motion file, a take or a figure.")
    ],
    out: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="A .bvh, .x3d, .glb, .csv, .html or .take file.")
    ],
    causal: Annotated[bool, typer.Option("--causal", help="Solve as if live, using no later frame.")] = False,
    loa: Annotated[
        int | None, typer.Option(min=0, max=4, metavar="N", help="H-Anim level of articulation.", show_default="2")
    ] = None,
    fov: Annotated[
        float, typer.Option(min=1, max=179, metavar="DEG", help="A video's field of view along its long side.")
    ] = 70.0,
    fps: Annotated[
        float | None,
        typer.Option(min=1, max=1000, metavar="N", help="Frames a second to write.", show_default="the input's"),
    ] = None,
    preview: Annotated[
        Path | None, typer.Option(metavar="FILE.mp4", help="Also write a video of the skeleton over its input.")
    ] = None,
    avatar: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An H-Anim figure to move: X3D or VRML97.", show_default="ours")
    ] = None,
    skeleton: ShowSkeleton = False,
    units: Annotated[str, typer.Option(metavar="cm|m|mm|in", help="A BVH's unit of length.")] = "cm",
    t_pose: Annotated[bool, typer.Option("--t-pose", help="Give a BVH a T-pose at rest.")] = False,
    names: Annotated[str, typer.Option(metavar="hanim|mixamo", help="A BVH's joints.")] = "hanim",
    interpolators: Annotated[bool, typer.Option("--interpolators", help="Write X3D without HAnimMotion.")] = False,
    tolerance: Annotated[float, typer.Option(metavar="DEG", help="Drop keys of interpolators within this.")] = 0.25,
    map_file: Map = None,
    save_map: SaveMap = None,
    animation: Animation = None,
    no_hands: NoHands = False,
    no_face: NoFace = False,
    models: Models = None,
    people: People = 1,
    layout: Layout = None,
) -> None:
    """Turn a video, a skeleton or motion file or a take into another format, or upgrade a figure to X3D 4."""
    from capture.tracking import Tracking
    from hanim_live.conversion import Conversion
    from hanim_live.export import ExportOptions

    Conversion(
        source=source,
        out=out,
        causal=causal,
        loa=loa,
        rate_hz=fps,
        preview=preview,
        avatar=avatar,
        shows_skeleton=skeleton,
        tracking=Tracking(fov, not no_hands, not no_face, models, people, layout),
        importing=ImportOptions(map_file, save_map, animation),
        exporting=ExportOptions(units.lower(), t_pose, names.lower(), interpolators, tolerance),
    ).run()
