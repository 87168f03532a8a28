"""The `check` command: what is wrong with a figure, where, and the cure."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from humanoid.errors import printable

if TYPE_CHECKING:
    from formats.x3d.check import CheckReport

JSON_VERSION = 1


def check(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An H-Anim figure: X3D or VRML97, gzipped or not.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Check a figure against H-Anim. The exit status is 1 if it has errors."""
    from formats.x3d.check import check_figure

    report = check_figure(file)
    if as_json:
        totals = {"errors": report.count("error"), "warnings": report.count("warning")}
        typer.echo(json.dumps({"version": JSON_VERSION, "file": str(file), **totals, **asdict(report)}, indent=2))
    else:
        typer.echo("\n".join(map(printable, _lines(report, file))))
    raise typer.Exit(1 if report.count("error") else 0)


def _lines(report: "CheckReport", file: Path) -> Iterator[str]:
    from formats.x3d.check.findings import some

    for finding in report.findings:
        yield f"{file}:{finding.line}: {finding.severity}: {finding.message} {finding.cure} [{finding.kind}]"
    for one in report.humanoids:
        parts = ", ".join(_counted(getattr(one, f"{noun}s"), noun) for noun in ("joint", "segment", "site"))
        reached, following = ("no LOA", 0) if one.loa is None else (f"LOA {one.loa}", one.loa + 1)
        needs = f" LOA {following} needs {some(one.lacks_for_next_loa)}." if one.lacks_for_next_loa else ""
        yield f"{one.name or 'The humanoid'} reaches {reached}, with {parts}.{needs}"
    yield ", ".join(_counted(report.count(severity), severity) for severity in ("error", "warning")) + "."


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
